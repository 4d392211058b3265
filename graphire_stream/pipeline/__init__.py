"""The two roles that files, Kafka and the Python API all drive: embedders and discoverers."""

"""The second way in and out: Kafka."""

"""State in RocksDB. This is the one place that commits."""

"""Mine and Rank: the deterministic engine. Nothing here does I/O or reads a clock."""

"""The first way in and out: files, as people really save them."""

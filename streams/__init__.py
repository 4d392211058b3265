"""The topic contracts and the sample traffic."""

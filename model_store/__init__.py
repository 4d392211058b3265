"""The default bundle, and the recipe that fits it."""

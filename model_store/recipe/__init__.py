"""Fit the default bundle on public labelled sets. See docs/models.md."""

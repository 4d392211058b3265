"""The review page, its JSON API and the monitoring endpoints."""

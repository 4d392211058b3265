"""Carry events to people: through Apprise, to Alertmanager, or to a webhook."""

"""What users see: utterances, events, commands, settings and errors."""

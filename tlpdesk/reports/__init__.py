"""From labels to decisions: what fails, routing and categories."""

"""What to propose to an annotator: spans, the next passage, and likely mistakes."""

"""Reads laid-out documents: Word, PDF and HTML."""

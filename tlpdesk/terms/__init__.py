"""Mines terms, their variants and their hierarchy from raw text."""

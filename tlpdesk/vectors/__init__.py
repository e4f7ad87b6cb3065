"""Representations of words and texts."""

"""Exchanges annotations with other tools."""

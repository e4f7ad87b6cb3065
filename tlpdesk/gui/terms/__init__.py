"""The Terms screen."""

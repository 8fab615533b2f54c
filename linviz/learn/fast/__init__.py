"""Faster ways to the same results. Each is tested against its plain definition."""

"""Sentences about results, shared by the window, the command line and the API."""

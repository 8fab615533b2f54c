"""Representations: what an image becomes before a classifier sees it."""

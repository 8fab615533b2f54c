"""Opening and saving, and the drafts that bring work back after a restart or a crash."""

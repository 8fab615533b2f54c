"""Parts that several panes show."""

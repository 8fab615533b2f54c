"""Judging a loss function: `probes` are its inputs, and `mistakes` what its outputs may show."""

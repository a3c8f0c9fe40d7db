"""Judging samplers against reference posteriors."""

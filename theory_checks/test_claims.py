"""`pytest theory_checks`: the plugin makes a test of each claim in a test module."""

from theory_checks.runner.registry import catalogue

globals().update(catalogue())

"""Pools, checkpoints, the command line and the pytest entry."""

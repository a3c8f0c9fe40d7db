"""Experiments that work on any model."""

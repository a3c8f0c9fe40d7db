"""Readers for users' files."""

"""The catalogue: one module for each result."""

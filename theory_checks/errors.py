"""The public error type."""

from solvers.errors import InputError

__all__ = ["InputError"]

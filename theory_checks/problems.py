"""The parts of `solvers` that belong to the public interface."""

from solvers.posterior.target import Target
from solvers.problems import problem

__all__ = ["Target", "problem"]

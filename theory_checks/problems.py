"""The parts of `solvers` that belong to the public interface."""

from solvers.posterior.target import Target
from solvers.problems import problem
from solvers.problems.custom import equation_target, fast_solver, make_target

__all__ = ["Target", "equation_target", "fast_solver", "make_target", "problem"]

"""The public names that need Firedrake: `fd` is Firedrake, imported safely."""

from solvers.fem.backend import fd
from solvers.fem.eigenfunctions import kernel_prior, laplacian_prior
from solvers.fem.equation import Equation
from solvers.fem.norms import solution_norm
from solvers.problems.custom import equation_of

__all__ = ["Equation", "equation_of", "fd", "kernel_prior", "laplacian_prior", "solution_norm"]

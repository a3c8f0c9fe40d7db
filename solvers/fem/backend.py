"""The one import of Firedrake."""

import os
import sys
from importlib.util import find_spec
from unittest.mock import patch

from solvers.errors import NEEDS_FIREDRAKE, MissingDependencyError

if find_spec("firedrake") is None:
    raise MissingDependencyError(NEEDS_FIREDRAKE)

if "OMPI_COMM_WORLD_SIZE" not in os.environ:  # or Open MPI listens on every network interface
    os.environ.setdefault("OMPI_MCA_btl", "self")
    os.environ.setdefault("OMPI_MCA_pml", "ob1")
os.environ.setdefault("OMP_NUM_THREADS", "1")

# PETSc would read our options as its own, and turn a closed pipe into an MPI abort.
with patch.object(sys, "argv", [*sys.argv[:1], "-no_signal_handler"]):
    import firedrake as fd
    from firedrake.petsc import PETSc

__all__ = ["PETSc", "fd"]

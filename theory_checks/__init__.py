"""Numerical trials of the theorems of Bayesian inverse problems.

The public interface is the list in `__init__.pyi`. Names load on first use.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

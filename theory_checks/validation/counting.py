"""A copy of a target that counts its solves, and that a sampler cannot change."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from solvers.arrays import Array
from solvers.posterior.model import Linearisation, Model
from solvers.posterior.target import Target

ORIGINALS: WeakKeyDictionary[Target, Target] = WeakKeyDictionary()


@dataclass
class Counter:
    """A forward, tangent or adjoint solve at one point, on any mesh, counts as one."""

    total: int = 0

    def watch(self, target: Target) -> Target:
        def count(n: int) -> None:
            self.total += n

        arrays = {
            name: _read_only(getattr(target, name)) for name in ("points", "truth", "readout")
        }
        coarsen = target.coarsen and (lambda: self.watch(target.coarse))
        copy = replace(target, model=Counted(target.model, count), coarsen=coarsen, **arrays)
        ORIGINALS[copy] = target
        return copy


@dataclass(eq=False)
class Counted(Model):
    inner: Model
    count: Callable[[int], None]

    def __post_init__(self) -> None:
        self.chunk = self.inner.chunk

    def value(self, x: Array) -> Array:
        self.count(len(x))
        return self.inner.value(x)

    def linearise(self, x: Array) -> Linearisation:
        self.count(len(x))
        at = self.inner.linearise(x)
        return Linearisation(at.value, self._counting(at.jvp), self._counting(at.vjp))

    def jacobian(self, x: Array) -> Array:
        jacobian = self.inner.jacobian(x)
        self.count(len(x) * (1 + min(jacobian.shape[1:])))
        return jacobian

    def field(self, x: Array) -> Array:
        return self.inner.field(x)

    def solution(self, x: Array) -> Array:
        return self._counting(self.inner.solution)(x)

    def coordinates(self) -> tuple[Array, Array]:
        return self.inner.coordinates()

    def _counting(self, function: Callable[[Array], Array]) -> Callable[[Array], Array]:
        def counted(x: Array) -> Array:
            self.count(len(x))
            return function(x)

        return counted


def _read_only(array: Array | None) -> Any:
    if array is None:
        return None
    view = np.asarray(array).view()
    view.flags.writeable = False
    return view

"""A posterior over x in R^dim:  y = G(x) + N(0, diag(noise²)),  x ~ N(mean, diag(std²))."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy.special import ndtri

from solvers.arrays import Array, finite, numbers, require_memory
from solvers.errors import InputError, unknown
from solvers.posterior.model import Model


@dataclass(frozen=True, eq=False, repr=False)
class Target:
    """Each function takes one point (dim,) or a batch (n, dim), and answers in kind.

    G(x) is `readout` times the model's output, or that output itself. With a readout, the
    likelihood costs the same for any number of observations. Log densities omit constants.
    Where the model breaks down, as when its coefficient overflows, the answer is NaN.
    """

    model: Model
    prior_mean: Array
    prior_std: Array
    data: Array
    noise: Array  # the standard deviation of each observation
    readout: Array | None = None
    points: Array | None = None
    truth: Array | None = None
    name: str = "target"
    options: dict[str, Any] | None = None  # with `name`, what `problem` needs to build it again
    coarsen: Callable[[], "Target"] | None = None

    def __post_init__(self) -> None:
        data, std = finite(self.data, "data").ravel(), finite(self.prior_std, "prior_std").ravel()
        arrays = {
            "data": data,
            "prior_std": std,
            "noise": _spread(self.noise, "noise", len(data)),
            "prior_mean": _spread(self.prior_mean, "prior_mean", len(std)),
        }
        for name, array in arrays.items():
            if name in ("noise", "prior_std") and not (array > 0).all():
                raise InputError(f"{name} must be positive")
            array = array.copy()
            array.flags.writeable = False
            object.__setattr__(self, name, array)

    def __repr__(self) -> str:
        return f"<Target {self.name}: dim {self.dim}, {len(self.data)} observations>"

    def but(self, **changes: Any) -> Self:
        """The same model with other `data`, `noise`, `truth`, `prior_mean` or `prior_std`."""
        for name in changes.keys() - self.__dataclass_fields__:
            raise unknown("part of a target", name, self.__dataclass_fields__)
        if "prior_std" in changes and not {"prior_mean", "model"} & changes.keys():
            changes["prior_std"] = _spread(changes["prior_std"], "prior_std", self.dim)
        shared = {k: v for k, v in changes.items() if k not in ("model", "readout")}
        coarsen = self.coarsen and (lambda: self.coarse.but(**shared))
        return replace(self, **{"options": None, "coarsen": coarsen, **changes})

    def __reduce__(self) -> tuple[Any, ...]:
        import cloudpickle  # users' forward maps may be closures

        fields = {name: getattr(self, name) for name in self.__dataclass_fields__}
        return _restore, (type(self), cloudpickle.dumps(fields))

    @property
    def dim(self) -> int:
        return len(self.prior_std)

    @property
    def noise_cov(self) -> Array:
        require_memory(8 * len(self.data) ** 2, "noise_cov (use target.noise, its diagonal's root)")
        return np.diag(self.noise**2)

    @cached_property
    def coarse(self) -> "Target":
        """The same problem on a coarser mesh; itself, if it has none."""
        return self if self.coarsen is None else self.coarsen()

    def forward(self, x: Array) -> Array:
        return self._map(lambda x: self._observe(self.model.value(x)), x)

    def log_likelihood(self, x: Array) -> Array:
        return self._map(lambda x: self._log_likelihood(self.model.value(x))[0], x)

    def log_prior(self, x: Array) -> Array:
        z = (self._checked(x) - self.prior_mean) / self.prior_std
        return -0.5 * (z * z).sum(axis=-1)

    def log_density(self, x: Array) -> Array:
        return self.log_likelihood(x) + self.log_prior(x)

    def log_likelihood_and_grad(self, x: Array) -> tuple[Array, Array]:
        """Both, from one solve and one adjoint solve."""

        def both(x: Array) -> Array:
            at = self.model.linearise(x)
            value, residual = self._log_likelihood(at.value)
            pull = residual / self.noise if self.readout is None else residual @ self._misfit[0]
            return np.column_stack([value, at.vjp(-pull)])

        joined = self._map(both, x)
        return joined[..., 0][()], joined[..., 1:]

    def grad_log_likelihood(self, x: Array) -> Array:
        return self.log_likelihood_and_grad(x)[1]

    def grad_log_density(self, x: Array) -> Array:
        return self.grad_log_likelihood(x) - (x - self.prior_mean) / self.prior_std**2

    def jacobian(self, x: Array) -> Array:
        x = self._checked(x)
        require_memory(8 * x.size * len(self.data), f"the Jacobians of {x.size // self.dim} points")
        jacobian = self._map(self.model.jacobian, x)
        return jacobian if self.readout is None else self.readout @ jacobian

    def gauss_newton(self, x: Array) -> Array:
        """JᵀΓ⁻¹J, the Gauss-Newton Hessian of minus the log likelihood."""
        x = self._checked(x)
        require_memory(8 * x.size * self.dim, f"a Hessian in {self.dim} dimensions")

        def product(x: Array) -> Array:
            j = self.model.jacobian(x)
            j = j / self.noise[:, None] if self.readout is None else self._misfit[0] @ j
            return j.swapaxes(-1, -2) @ j

        return self._map(product, x)

    def jvp(self, x: Array, v: Array) -> Array:
        v = self._checked(v, "v")
        return self._map(lambda x, v: self._observe(self.model.linearise(x).jvp(v)), x, v)

    def vjp(self, x: Array, w: Array) -> Array:
        w = self._checked(w, "w", len(self.data))
        w = w if self.readout is None else w @ self.readout
        return self._map(lambda x, w: self.model.linearise(x).vjp(w), x, w)

    def field(self, x: Array) -> Array:
        """The coefficient (β, or the permeability) at the points `field_points`."""
        return self._map(self.model.field, x)

    def solution(self, x: Array) -> Array:
        """The PDE's solution at the points `solution_points`."""
        return self._map(self.model.solution, x)

    @property
    def field_points(self) -> Array:
        return self.model.coordinates()[0]

    @property
    def solution_points(self) -> Array:
        return self.model.coordinates()[1]

    def sample_prior(self, n: int, rng: np.random.Generator | int | None = None) -> Array:
        if not isinstance(n, int | np.integer) or n < 0:
            raise InputError(f"the number of draws must be a whole number, not {n!r}")
        require_memory(16 * n * self.dim, f"{n} prior draws")
        normal = np.random.default_rng(rng).standard_normal((n, self.dim))
        return self.prior_mean + self.prior_std * normal

    def prior_transform(self, u: Array) -> Array:
        u = self._checked(u, "u")
        if not ((u >= 0) & (u <= 1)).all():
            raise InputError("u must lie in the unit cube")
        return self.prior_mean + self.prior_std * ndtri(u)

    def _observe(self, output: Array) -> Array:
        return output if self.readout is None else output @ self.readout.T

    @cached_property
    def _misfit(self) -> tuple[Array, Array]:
        """R and d with |Rz − d| = |(readout·z − data)/noise|, and at most k + 1 rows."""
        assert self.readout is not None
        r = np.linalg.qr(np.column_stack([self.readout, self.data]) / self.noise[:, None], "r")
        return np.ascontiguousarray(r[:, :-1]), r[:, -1].copy()

    def _log_likelihood(self, output: Array) -> tuple[Array, Array]:
        if self.readout is None:
            residual = (output - self.data) / self.noise
        else:
            residual = output @ self._misfit[0].T - self._misfit[1]
        return -0.5 * np.vecdot(residual, residual), residual

    def _checked(self, x: object, name: str = "x", length: int | None = None) -> Array:
        array, length = numbers(x, name), length or self.dim
        if array.ndim not in (1, 2) or array.shape[-1] != length:
            raise InputError(
                f"{name} has shape {array.shape}; expected ({length},) or (n, {length})"
            )
        return array

    def _map(self, function: Callable[..., Array], x: object, *more: Array) -> Array:
        """Apply a function of batches, a chunk at a time."""
        arrays = [self._checked(x), *more]
        if not more and arrays[0].ndim == 1:  # a chain's usual call, kept short
            return function(arrays[0][None])[0]
        if all(array.ndim == 1 for array in arrays):
            return function(*(array[None] for array in arrays))[0]
        lengths = {len(array) for array in arrays if array.ndim == 2}
        if len(lengths) > 1:
            raise InputError(f"the batches have different lengths: {sorted(lengths)}")
        n, chunk = lengths.pop(), self.model.chunk
        if n == 0:
            return function(*(np.zeros((1, array.shape[-1])) for array in arrays))[:0]
        arrays = [a if a.ndim == 2 else np.broadcast_to(a, (n, len(a))) for a in arrays]
        first = function(*(array[:chunk] for array in arrays))
        if n <= chunk:
            return first
        require_memory(n * first[0].nbytes, f"a batch of {n}")
        out = np.empty((n, *first.shape[1:]))
        out[:chunk] = first
        for start in range(chunk, n, chunk):
            out[start : start + chunk] = function(*(a[start : start + chunk] for a in arrays))
        return out


def _spread(values: object, name: str, length: int) -> Array:
    array = finite(values, name).ravel()
    if len(array) not in (1, length):
        raise InputError(f"{name} has {len(array)} values; expected 1 or {length}")
    return np.broadcast_to(array, length)


def _restore(cls: type[Target], fields: bytes) -> Target:
    import pickle

    return cls(**pickle.loads(fields))

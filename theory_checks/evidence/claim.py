"""A claim: a plain function from a seed, a `map` and settings to evidence, with its statement."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from inspect import signature
from typing import Any, Literal
from zlib import crc32

from numpy.random import SeedSequence

from solvers.errors import InputError, checked_options, options_of, unknown
from theory_checks.evidence.item import Item
from theory_checks.evidence.results import Evidence

type Map = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]
type Trial = Callable[..., Iterable[Evidence]]
Profile = Literal["quick", "paper"]


@dataclass(frozen=True)
class Claim:
    """See `claim`."""

    trial: Trial
    id: str
    title: str
    source: str = ""
    statement: str = ""
    tested: str = ""
    covers: Sequence[str] = ()
    paper: Mapping[str, object] = field(default_factory=dict)
    hypotheses: Mapping[str, Callable[..., bool]] = field(default_factory=dict)
    equation: str | None = None
    external: Mapping[str, object] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,99}", self.id):
            raise InputError(f"the claim id {self.id!r} must be letters, digits, '-', '_' and '.'")

    def settings(
        self, profile: str = "quick", changes: Mapping[str, object] = {}, external: bool = False
    ) -> dict[str, Any]:
        """The profile's settings, with those of `changes` that this claim has."""
        own = {name: changes[name] for name in options_of(self.trial) if name in changes}
        preset = self.external if external else self.paper if profile == "paper" else {}
        return checked_options(self.trial, {**preset, **own}, self.id)

    def outside(self, settings: Mapping[str, object]) -> list[str]:
        """The theorem's hypotheses that these settings break."""
        return [
            text
            for text, holds in self.hypotheses.items()
            if not holds(*(settings[name] for name in signature(holds).parameters))
        ]

    def evidence(
        self, seed: int = 0, map: Map = map, solver: object = None, **settings: object
    ) -> list[Evidence]:
        """Run the trial, with random numbers that depend on the seed and the id alone."""
        sequence = SeedSequence(seed, spawn_key=(crc32(self.id.encode()),))
        theirs = () if solver is None else (solver,)
        found = list(self.trial(sequence, map, *theirs, **settings) or ())
        for item in found:
            if not isinstance(item, Item):
                raise InputError(f"a claim must yield Rate, Bound, Values or Curves, not {item!r}")
        return found


def claim(id: str, title: str, **declaration: Any) -> Callable[[Trial], Claim]:
    """Declare `trial(seed, map, *, setting=default, …)`, which yields evidence, as a claim.

    `seed` is a SeedSequence. `map(function, items)` spreads work over the pool; the trial is
    run again from its start once the results are in, so it must have no side effects, and
    costly work belongs inside `function` or after the last `map`.

    source, statement: where the result stands and what it says, as text with $TeX$.
    tested: the sharper statement or proxy that is really put on trial.
    covers: the numbered results that it answers for.
    paper: the settings of the `paper` profile.
    hypotheses: each hypothesis in words, with a predicate of the settings that it names.
    equation: set if a user's solver of this equation can answer the claim; the trial's third
        parameter, whose default is our solver, then receives it.
    external: the settings for a user's solver, which is slower than ours.
    """
    known = [own.name for own in fields(Claim)[3:]]
    for name in declaration.keys() - known:
        raise unknown("part of a claim:", name, known)
    return lambda trial: Claim(trial, id, title, **declaration)

"""Curves that illustrate a result, and are not judged."""

from typing import Literal

from theory_checks.evidence.item import Data, Item, Number, Role


class Curve(Data):
    """A line or a cloud of points, with a band from `low` to `high` if they are given."""

    label: str
    x: list[Number]
    y: list[Number]
    low: list[Number] | None = None
    high: list[Number] | None = None
    style: Literal["line", "dashed", "points"] = "line"


class Curves(Item):
    kind: Literal["curves"] = "curves"
    role: Role = "context"
    x_label: str
    y_label: str
    log_x: bool = False
    log_y: bool = False
    curves: list[Curve]

    def summary(self) -> str:
        return ", ".join(curve.label for curve in self.curves)

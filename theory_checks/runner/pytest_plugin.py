"""The pytest entry: `--theory-*` options, and a test for each Claim that a test module holds.

Every pytest run in the environment loads this module, so it imports little.
"""

import sys
from typing import Any

import pytest

from theory_checks.runner.options import DECLARED


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("theory-checks")
    for name, declared in DECLARED.items():
        action = "append" if name == "set" else "store"
        group.addoption(f"--theory-{name}", action=action, **declared)


def pytest_pycollect_makeitem(collector: pytest.Collector, obj: object) -> Any:
    declaring = sys.modules.get("theory_checks.evidence.claim")
    if declaring is None or not isinstance(obj, declaring.Claim):
        return None
    from theory_checks.runner.pytest_session import ClaimTest

    return ClaimTest.from_parent(collector, name=obj.id, claim=obj)


@pytest.hookimpl(optionalhook=True)
def pytest_testnodedown(node: Any) -> None:
    """Under pytest-xdist, take a worker's results for the one report."""
    if sent := getattr(node, "workeroutput", {}).get("theory_checks"):
        from theory_checks.runner.pytest_session import Driver

        Driver.of(node.config).receive(sent)

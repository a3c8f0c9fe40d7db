"""Claims as pytest tests. The selected ones run together in the pool; each test awaits its own."""

import io
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Self

import pytest
from rich.console import Console

from solvers.errors import InputError
from theory_checks.evidence.claim import Claim
from theory_checks.evidence.results import ClaimResult, Results
from theory_checks.runner.options import DECLARED, Options
from theory_checks.runner.registry import by_id
from theory_checks.runner.session import Session, deliver, summarise

NAME = "theory_checks_driver"


class ClaimTest(pytest.Item):
    def __init__(self, *, claim: Claim, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.claim, self.driver = claim, Driver.of(self.config)

    def runtest(self) -> None:
        if (result := self.driver.result(self.claim.id)).verdict != "pass":
            pytest.fail(result.explain(), pytrace=False)

    def reportinfo(self) -> tuple[Any, int, str]:
        return self.path, 0, self.claim.id


class Driver:
    """A plugin that is registered once a claim is collected."""

    def __init__(self, config: pytest.Config) -> None:
        self.config, self.is_worker = config, hasattr(config, "workerinput")
        self.session: Session | None = None
        self.stream: Iterator[ClaimResult] = iter(())
        self.received: list[Results] = []
        self.summary = io.StringIO()
        self.refusal: str | None = None

    @classmethod
    def of(cls, config: pytest.Config) -> Self:
        if not config.pluginmanager.has_plugin(NAME):
            config.pluginmanager.register(cls(config), NAME)
        driver: Self = config.pluginmanager.get_plugin(NAME)  # type: ignore[assignment]
        return driver

    @property
    def options(self) -> Options:
        options = Options(**{name: self.config.getoption(f"theory_{name}") for name in DECLARED})
        return replace(options, workers=1, scheduler=None) if self.is_worker else options

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        tests = {item: item.claim for item in items if isinstance(item, ClaimTest)}
        if not tests or self.config.getoption("collectonly"):
            return
        try:
            self.session = Session(list(by_id(tests.values()).values()), self.options)
        except InputError as error:
            self.refusal = str(error)
            return
        self.stream = self.session.trials(self.session.jobs)
        left_out = [item for item, claim in tests.items() if claim.id in self.session.left_out]
        self.config.hook.pytest_deselected(items=left_out)
        items[:] = [item for item in items if item not in left_out]

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self) -> None:
        if self.refusal is not None and not self.is_worker:
            pytest.exit(self.refusal, returncode=2)

    def result(self, id: str) -> ClaimResult:
        if self.session is None:
            pytest.fail(str(self.refusal), pytrace=False)
        if self.is_worker:
            return next(self.session.trials([id]))
        while id not in self.session.finished:
            next(self.stream)
            self.session.save_progress()
        return self.session.finished[id]

    def receive(self, sent: str) -> None:
        self.received.append(Results.model_validate_json(sent))

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self, session: pytest.Session, exitstatus: int) -> None:
        interrupted = exitstatus == pytest.ExitCode.INTERRUPTED and not session.shouldfail
        if self.received:
            claims = {one.id: one for part in self.received for one in part.claims}
            not_run = {id: why for id, why in self.received[0].not_run.items() if id not in claims}
            merged = {"claims": [claims[id] for id in sorted(claims)], "not_run": not_run}
            results = self.received[0].model_copy(update=merged)
            report = deliver(results, self.options, interrupted)
        elif self.session is None:
            return
        elif self.is_worker:
            output = self.config.workeroutput  # type: ignore[attr-defined]
            output["theory_checks"] = self.session.results().model_dump_json()
            return
        else:
            results, report = self.session.results(), self.session.finish(interrupted)
        summarise(Console(file=self.summary, width=100), results, report)

    @pytest.hookimpl(trylast=True)
    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        terminalreporter.write(f"\n{self.summary.getvalue()}")

"""The manual's snippets run, its links lead somewhere, and its generated page is current."""

import re
import runpy
import shlex
import shutil
from pathlib import Path

import pytest

import theory_checks as tc
from theory_checks.runner.cli import main
from theory_checks.runner.registry import catalogue

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)

NUMBERED = {
    "DS": "Assumption 1, Assumption 5, Assumption 12, Theorem 2, Theorem 3, Theorem 4, Theorem 6, "
    "Theorem 13, Theorem 14, Proposition 7, Proposition 9, Proposition 10, Corollary 8, "
    "Corollary 11, Lemma A-1, Lemma A-2, Theorem A-3, Corollary A-4",
    "RSGK": "Assumption 1, Assumption 2, Assumption 3, Lemma 2.1, Lemma 2.2, Lemma 2.3, Lemma 2.4, "
    "Theorem 3.1, Remark 1, Remark 2, Lemma A.1, Lemma C.1, Lemma C.2, Lemma C.3, Lemma C.4",
}


def snippets(page):
    return re.findall(r"^```(python|sh)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", list(filter(snippets, PAGES)), ids=lambda page: page.name)
def test_snippets_run(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    names = {}
    for language, code in snippets(page):
        if language == "python":
            exec(compile(code, page.name, "exec"), names)
        for line in code.replace("\\\n", " ").splitlines() if language == "sh" else ():
            if line.startswith("theory-checks "):
                assert main(shlex.split(line, comments=True)[1:]) == 0, line


@each_page
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\(([\w./-]+\.\w+)(?:#[^)]*)?\)", page.read_text()):
        assert (page.parent / link).exists(), link


def test_the_page_of_claims_is_current_and_covers_every_numbered_result():
    written = (ROOT / "docs/claims.md").read_text()
    assert written == runpy.run_path(str(ROOT / "docs/make_claims.py"))["page"]()
    for paper, results in NUMBERED.items():
        for result in results.split(", "):
            assert re.search(rf"\| {paper} {re.escape(result)}[ (]", written), result


def test_the_api_page_names_every_public_name():
    written = (ROOT / "docs/api.md").read_text()
    assert [name for name in tc.__all__ if not re.search(rf"`(@?tc\.)?{name}\b", written)] == []


def test_the_reference_passes_every_claim_and_each_has_a_control():
    reference = tc.load_results(ROOT / "reports/reference/results.json").claims
    assert [claim.id for claim in reference] == list(catalogue())
    for claim in reference:
        assert claim.verdict == "pass"
        assert {"pass", "fail"} <= {item.expected for item in claim.evidence}, claim.id

"""The report, opened in Chromium from a server that logs what the page asks for."""

import json
import re
import subprocess
from functools import partial
from html import unescape
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

PROBE = """<link rel="icon" href="data:,"><pre id="seen"></pre>
<iframe src="index.html" width="420" height="20000" onload="look(this.contentDocument)"></iframe>
<script>
function look(page) {
  const all = selector => [...page.querySelectorAll(selector)];
  const [above, below] = all("mfrac > *").map(part => part.getBoundingClientRect());
  seen.textContent = JSON.stringify({
    title: page.title,
    text: page.body.innerText,
    stacked: above.height > 0 && above.bottom <= below.top,
    images: all("img").map(image => image.naturalWidth),
    sources: all("[src], link, script").map(node => (node.src || node.tagName).slice(0, 5)),
    links: all("a").map(a => a.getAttribute("href")),
    ids: all("[id]").map(node => node.id),
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
  });
}
</script>"""


@pytest.fixture(scope="module")
def seen(report, tmp_path_factory):
    site, requests = tmp_path_factory.mktemp("site"), []
    (site / "index.html").write_bytes((report / "index.html").read_bytes())
    (site / "probe.html").write_text(PROBE)

    class Logged(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            requests.append(self.path)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Logged, directory=site)) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        command = [
            "chromium", "--headless", "--no-sandbox", "--disable-gpu", "--no-proxy-server",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
            f"--user-data-dir={site / 'profile'}", "--dump-dom",
            f"http://127.0.0.1:{server.server_port}/probe.html",
        ]  # fmt: skip
        dom = subprocess.run(
            command, capture_output=True, text=True, check=True, timeout=300
        ).stdout
        server.shutdown()
    found = re.search('<pre id="seen">(.*?)</pre>', dom, re.DOTALL)[1]
    return json.loads(unescape(found)) | {"requests": requests}


def test_the_page_needs_no_other_file(seen):
    assert seen["requests"] == ["/probe.html", "/index.html"]
    assert seen["sources"] == ["data:"] * 3
    assert min(seen["images"]) > 500


def test_mathematics_is_typeset(seen):
    assert seen["stacked"]
    assert r"\frac" not in seen["text"]


def test_users_text_stays_text(seen, awkward):
    assert seen["title"] == "Theory checks"
    assert "<script>document.title=1</script>" in seen["text"]
    assert seen["text"].count(awkward) >= 5


def test_verdicts_drift_and_replay_are_shown_on_a_narrow_screen(seen):
    for text in ("1 fail", "1 error", "was inconclusive, and is error", "run demo --seed 0"):
        assert text in seen["text"]
    assert seen["overflow"] == 0


def test_every_link_leads_somewhere(seen, report):
    assert len(seen["links"]) > 15
    for link in seen["links"]:
        assert link[1:] in seen["ids"] if link[0] == "#" else (report / link).is_file()

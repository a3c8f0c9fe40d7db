"""A real Dask scheduler and workers, on loopback."""

import os
from pathlib import Path

from distributed import LocalCluster

import theory_checks as tc
from theory_checks.runner.cli import main

CLAIM = """
import os
from pathlib import Path
import numpy as np
import theory_checks as tc

def item(task):
    index, seed = task
    fuse = Path(__file__).with_name("fuse")
    if index == 5 and fuse.exists():
        fuse.unlink()
        os.kill(os.getpid(), 9)
    return np.random.default_rng(seed).random()

@tc.claim("spread", "Work within a claim")
def spread(seed, map):
    values = list(map(item, enumerate(seed.spawn(12))))
    yield tc.Values.inside("draws", [str(i) for i in range(12)], values, 0, 1)
"""


def test_a_cluster_gives_the_serial_evidence_though_a_worker_dies(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(CLAIM)
    runs = {"theirs": ["mine.py"], "ours": ["ds-erratum-boundary-term"]}
    for name, claims in runs.items():
        assert main(["run", *claims, "--workers", "1", "--out", f"serial-{name}"]) == 0
    Path("fuse").touch()
    options = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "worker_dashboard_address": "127.0.0.1:0",
    }
    with LocalCluster(
        n_workers=2,
        threads_per_worker=2,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        **options,
    ) as cluster:
        for name, claims in runs.items():
            assert (
                main(["run", *claims, "--scheduler", cluster.scheduler_address, "--out", name]) == 0
            )
    assert not os.path.exists("fuse")
    for name in runs:
        spread, serial = (
            tc.load_results(f"{out}/results.json") for out in (name, f"serial-{name}")
        )
        assert spread.claims[0].evidence == serial.claims[0].evidence

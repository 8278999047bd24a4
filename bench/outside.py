"""Peers whose own requirements conflict with ours, run in an environment of their own.

``run`` is called from the benchmarks, and starts this file there: ``outside.py JOB ARRAYS.npz``.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

PYTHON = Path(__file__).resolve().parent.parent / "build" / "peers" / "bin" / "python"


def run(job: str, **arrays: Any) -> Any:
    """Return what the job, one of the functions below, makes of the arrays."""
    with tempfile.NamedTemporaryFile(suffix=".npz") as file:
        np.savez(file.name, **arrays)
        # -P keeps this folder off the path, where our `datasets` would hide the peers' own.
        printed = subprocess.check_output([PYTHON, "-P", __file__, job, file.name])
        return json.loads(printed.splitlines()[-1])


def alibi_seconds(x: Any, y: Any, permutations: Any) -> float:
    """Time alibi-detect's test, on PyTorch."""
    import torch

    torch.jit.script = lambda function: function  # alibi-detect uses this, and PyTorch dropped it
    from alibi_detect.cd import MMDDrift

    times = []
    for _ in range(2):
        start = time.perf_counter()
        MMDDrift(x, backend="pytorch", n_permutations=int(permutations)).predict(y)
        times.append(time.perf_counter() - start)
    return min(times)


def learnware_search(rows: Any, owners: Any, batches: Any) -> dict[str, Any]:
    """Find each batch's nearest owner by RKME distance, as Learnware's table searcher does."""
    from learnware.specification import RKMETableSpecification

    def specify(own: Any) -> Any:
        specification = RKMETableSpecification(cuda_idx=-1)
        specification.generate_stat_spec_from_data(own)
        return specification

    models = [specify(rows[owners == owner]) for owner in np.unique(owners)]
    winners, specifying, searching = [], [], []
    for batch in batches:
        start = time.perf_counter()
        wanted = specify(batch)
        middle = time.perf_counter()
        winners.append(int(np.argmin([model.dist(wanted) for model in models])))
        specifying.append(middle - start)
        searching.append(time.perf_counter() - middle)
    return {
        "winners": winners,
        "specifying": np.median(specifying),
        "searching": np.median(searching),
    }


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](**np.load(sys.argv[2]))))

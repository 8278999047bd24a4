import os
import subprocess

import pytest
from support import PROGRAM, run_python

import poolwise as pw


def test_the_instruction_set_limit_decides_which_code_runs():
    """SSE4 has no fused multiply-add, so its sums differ in their last digits."""
    if not pw.instruction_set().startswith("AVX"):
        pytest.skip("the kernels do not run on an AVX set here")
    script = """
import numpy as np, poolwise as pw
x = np.random.default_rng(0).normal(size=(400, 20))
print(pw.instruction_set(), pw.mmd2(x[:200], x[200:]))
"""
    limited = os.environ | {"POOLWISE_SIMD": "SSE4"}
    name, value = run_python(script, env=limited).split()
    best = run_python(script).split()[1]
    assert name == "SSE4"
    assert value != best
    assert float(value) == pytest.approx(float(best), abs=1e-6)
    assert "SSE4" in subprocess.check_output([PROGRAM, "--version"], env=limited, text=True)


def test_a_daemon_thread_may_be_in_a_call_when_python_exits():
    script = """
import threading, time, numpy as np, poolwise as pw
x = np.random.default_rng(0).normal(size=(300, 5))
def work():
    while True:
        pw.mmd2(x, x, n_jobs=1)
threading.Thread(target=work, daemon=True).start()
time.sleep(0.2)
print("done")
"""
    assert run_python(script) == "done\n"


def test_a_path_that_is_not_utf8_is_named_in_the_error():
    with pytest.raises(pw.FileError, match=r"caf\\xe9"):
        pw.load(os.fsdecode(b"caf\xe9"))

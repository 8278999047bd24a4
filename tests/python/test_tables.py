import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy import sparse

import poolwise as pw


def assert_same_rows(x, y):
    """The first table decides how cells are read, so each gets its turn."""
    assert pw.mmd2(x, y, kernel="linear") == pw.mmd2(y, x, kernel="linear") == pytest.approx(0)


def test_a_null_row_of_an_arrow_struct_hides_its_cells():
    values = pa.array([1.5, 1000.5, 2.5, 4.5])
    hidden = pa.array([False, True, False, False])
    rows = pa.chunked_array([pa.StructArray.from_arrays([values], ["x"], mask=hidden)])
    assert_same_rows(rows, pd.DataFrame({"x": [1.5, None, 2.5, 4.5]}))


def test_unaligned_and_sliced_memory():
    values = np.random.default_rng(0).normal(size=2000)
    packed = np.zeros(2000, [("flag", "u1"), ("x", "f8")])
    packed["x"] = values
    assert_same_rows(pd.DataFrame({"x": packed["x"]}, copy=False), pd.DataFrame({"x": values}))
    shifted = pa.py_buffer(b"." + values.tobytes())[1:]
    table = pa.table({"x": pa.Array.from_buffers(pa.float64(), 2000, [None, shifted])})
    assert_same_rows(table[7:], pd.DataFrame({"x": values[7:]}))

"""Train models, keep them in a pool, and pick those that fit unlabeled rows."""

from ._analysis import backtest, evaluate, mmd2, mmd_test
from ._call import Notice, NoveltyWarning
from ._classifier import Classifier
from ._core import DataError, FileError, OptionError, instruction_set, version
from ._files import inspect, load, read_table
from ._kernels import Gaussian, Laplacian, Linear, Polynomial
from ._pool import Pool
from ._pool_classifier import PoolClassifier
from ._pool_regressor import PoolRegressor
from ._regressor import Regressor
from ._results import Ranking, Result
from ._stream import Stream

__version__ = version()
__all__ = [
    "Classifier",
    "DataError",
    "FileError",
    "Gaussian",
    "Laplacian",
    "Linear",
    "Notice",
    "NoveltyWarning",
    "OptionError",
    "Polynomial",
    "Pool",
    "PoolClassifier",
    "PoolRegressor",
    "Ranking",
    "Regressor",
    "Result",
    "Stream",
    "backtest",
    "evaluate",
    "inspect",
    "instruction_set",
    "load",
    "mmd2",
    "mmd_test",
    "read_table",
]

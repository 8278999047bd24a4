from collections.abc import Callable, Mapping, Sequence
import enum
import os
from typing import Annotated, overload

import numpy
from numpy.typing import NDArray
from typing_extensions import CapsuleType


class OptionError(ValueError):
    pass

class DataError(ValueError):
    pass

class FileError(OSError):
    pass

class ColumnType(enum.Enum):
    NUMBER = 0

    CATEGORY = 1

class LabelType(enum.Enum):
    TEXT = 0

    INTEGER = 1

    REAL = 2

    BOOLEAN = 3

class Method(enum.Enum):
    AUTO = 0

    ODOAO = 1

    DOAO = 2

    VOTE = 3

    OVO = 4

    OVR = 5

class KernelType(enum.Enum):
    GAUSSIAN = 0

    LAPLACIAN = 1

    LINEAR = 2

    POLYNOMIAL = 3

    CUSTOM = 4

class Estimator(enum.Enum):
    BIASED = 0

    UNBIASED = 1

    LINEAR = 2

class Sampling(enum.Enum):
    HERDED = 0

    RANDOM = 1

class Score(enum.Enum):
    MMD = 0

    CLASSWISE = 1

    JOINT = 2

    ACCURACY = 3

class Combine(enum.Enum):
    BLEND = 0

    BEST = 1

    SOFTMAX = 2

    RANK = 3

    UNIFORM = 4

class Source(enum.Enum):
    TRAIN = 0

    GIVEN = 1

    EXTERNAL = 2

    NONE = 3

class Scheme(enum.Enum):
    WITHIN = 0

    LEAVE_OUT = 1

    PAST = 2

class Call:
    def __init__(self, threads: int, progress: Callable[[float], None] | None = None) -> None: ...

class Report:
    def text(self) -> str: ...

    def json(self) -> str: ...

    def html(self) -> str: ...

def version() -> str: ...

def instruction_set() -> str: ...

def write_file(arg0: str | os.PathLike, arg1: bytes, /) -> None: ...

class Column:
    @overload
    @staticmethod
    def numbers(arg0: str, arg1: Annotated[NDArray[numpy.float64], dict(shape=(None,), device='cpu', writable=False)], /) -> Column: ...

    @overload
    @staticmethod
    def numbers(arg0: str, arg1: Annotated[NDArray[numpy.float32], dict(shape=(None,), device='cpu', writable=False)], /) -> Column: ...

    @staticmethod
    def categories(arg0: str, arg1: Annotated[NDArray[numpy.int32], dict(shape=(None,), order='C', device='cpu', writable=False)], arg2: Sequence[str], /) -> Column: ...

    @property
    def name(self) -> str: ...

    @property
    def levels(self) -> list[str] | None: ...

    def cells(self) -> NDArray[numpy.float64]: ...

class Table:
    def __init__(self, arg0: Sequence[Column], arg1: bool, /) -> None: ...

    @overload
    @staticmethod
    def of_array(arg: Annotated[NDArray[numpy.float64], dict(shape=(None, None), device='cpu', writable=False)], /) -> Table: ...

    @overload
    @staticmethod
    def of_array(arg: Annotated[NDArray[numpy.float32], dict(shape=(None, None), device='cpu', writable=False)], /) -> Table: ...

    @staticmethod
    def of_arrow(arg0: CapsuleType, arg1: Call, /) -> Table: ...

    def renamed(self, arg: Sequence[str], /) -> Table: ...

    @property
    def rows(self) -> int: ...

    @property
    def width(self) -> int: ...

    @property
    def named(self) -> bool: ...

    @property
    def names(self) -> list[str]: ...

    @property
    def columns(self) -> list[Column]: ...

class Schema:
    @property
    def named(self) -> bool: ...

    @property
    def names(self) -> list[str]: ...

class Dataset:
    def __init__(self, arg: Table, /) -> None: ...

    @staticmethod
    def without_ids(arg0: Table, arg1: Sequence[str], arg2: Call, /) -> Dataset: ...

    @property
    def features(self) -> Table: ...

    @property
    def schema(self) -> Schema: ...

    @property
    def labels(self) -> Column | None: ...

    @labels.setter
    def labels(self, arg: Column | None, /) -> None: ...

    @property
    def label_type(self) -> LabelType: ...

    @label_type.setter
    def label_type(self, arg: LabelType, /) -> None: ...

    @property
    def groups(self) -> Column | None: ...

    @groups.setter
    def groups(self, arg: Column | None, /) -> None: ...

    @property
    def domains(self) -> Column | None: ...

    @domains.setter
    def domains(self, arg: Column | None, /) -> None: ...

    def set_weights(self, arg: Annotated[NDArray[numpy.float64], dict(shape=(None,), order='C', device='cpu', writable=False)], /) -> None: ...

class ReadOptions:
    def __init__(self) -> None: ...

    @property
    def delimiter(self) -> str | None: ...

    @delimiter.setter
    def delimiter(self, arg: str | None, /) -> None: ...

    @property
    def decimal(self) -> str | None: ...

    @decimal.setter
    def decimal(self, arg: str | None, /) -> None: ...

    @property
    def header(self) -> bool | None: ...

    @header.setter
    def header(self, arg: bool | None, /) -> None: ...

    @property
    def missing(self) -> list[str]: ...

    @missing.setter
    def missing(self, arg: Sequence[str], /) -> None: ...

    @property
    def categorical(self) -> list[str]: ...

    @categorical.setter
    def categorical(self, arg: Sequence[str], /) -> None: ...

    @property
    def encoding(self) -> str: ...

    @encoding.setter
    def encoding(self, arg: str, /) -> None: ...

def read_table(arg0: str | os.PathLike, arg1: ReadOptions, arg2: Call, /) -> Table: ...

def inspect_table(arg0: str | os.PathLike, arg1: ReadOptions, arg2: Call, /) -> Report: ...

class Predictions:
    def __init__(self, arg0: Sequence[str], arg1: Annotated[NDArray[numpy.float64], dict(shape=(None, None), order='C', device='cpu', writable=False)], /) -> None: ...

    @property
    def classes(self) -> list[str]: ...

    @property
    def labels(self) -> NDArray[numpy.uint64]: ...

    @property
    def probabilities(self) -> NDArray[numpy.float64]: ...

class TrainOptions:
    def __init__(self) -> None: ...

    @staticmethod
    def paper() -> TrainOptions: ...

    @property
    def method(self) -> Method: ...

    @method.setter
    def method(self, arg: Method, /) -> None: ...

    @property
    def learners(self) -> list[str]: ...

    @learners.setter
    def learners(self, arg: Sequence[str], /) -> None: ...

    @property
    def meta(self) -> str: ...

    @meta.setter
    def meta(self, arg: str, /) -> None: ...

    @property
    def grids(self) -> dict[str, dict[str, list[float]]]: ...

    @grids.setter
    def grids(self, arg: Mapping[str, Mapping[str, Sequence[float]]], /) -> None: ...

    @property
    def tune_per_pair(self) -> bool: ...

    @tune_per_pair.setter
    def tune_per_pair(self, arg: bool, /) -> None: ...

    @property
    def folds(self) -> int: ...

    @folds.setter
    def folds(self, arg: int, /) -> None: ...

    @property
    def balance_classes(self) -> bool: ...

    @balance_classes.setter
    def balance_classes(self, arg: bool, /) -> None: ...

    @property
    def standardize(self) -> bool: ...

    @standardize.setter
    def standardize(self, arg: bool, /) -> None: ...

    @property
    def time_limit_seconds(self) -> float | None: ...

    @time_limit_seconds.setter
    def time_limit_seconds(self, arg: float | None, /) -> None: ...

    @property
    def seed(self) -> int: ...

    @seed.setter
    def seed(self, arg: int, /) -> None: ...

class Model:
    @staticmethod
    def load(arg: str | os.PathLike, /) -> Model: ...

    @staticmethod
    def recognizes(arg: str | os.PathLike, /) -> bool: ...

    def save(self, arg: str | os.PathLike, /) -> None: ...

    def __getstate__(self) -> bytes: ...

    def __setstate__(self, arg: bytes, /) -> None: ...

    @property
    def schema(self) -> Schema: ...

    @property
    def classes(self) -> list[str]: ...

    @property
    def label_type(self) -> LabelType: ...

    def report(self) -> Report: ...

    def predict(self, arg0: Table, arg1: Call, /) -> Predictions: ...

    def pair_scores(self, arg0: Table, arg1: Call, /) -> list[float]: ...

def train(arg0: Dataset, arg1: TrainOptions, arg2: Call, /) -> Model: ...

def evaluate(data: Dataset, test: Dataset | None, train: TrainOptions, folds: int, compare: bool, call: Call) -> Report: ...

class Kernel:
    def __init__(self, type: KernelType, gamma: float | None = None, three_widths: bool = True, degree: int = 2, offset: float = 1.0) -> None: ...

class MmdOptions:
    def __init__(self, arg0: Kernel, arg1: Estimator, arg2: bool, arg3: int, /) -> None: ...

def mmd(arg0: Table, arg1: Table, arg2: MmdOptions, arg3: Call, /) -> float: ...

def mmd_test(arg0: Table, arg1: Table, arg2: MmdOptions, arg3: int, arg4: int, arg5: Call, /) -> Report: ...

class PoolOptions:
    def __init__(self) -> None: ...

    @staticmethod
    def paper() -> PoolOptions: ...

    @property
    def kernel(self) -> Kernel | None: ...

    @kernel.setter
    def kernel(self, arg: Kernel | None, /) -> None: ...

    @property
    def standardize(self) -> bool | None: ...

    @standardize.setter
    def standardize(self, arg: bool | None, /) -> None: ...

    @property
    def size_correction(self) -> bool | None: ...

    @size_correction.setter
    def size_correction(self, arg: bool | None, /) -> None: ...

    @property
    def weigh_columns(self) -> bool | None: ...

    @weigh_columns.setter
    def weigh_columns(self, arg: bool | None, /) -> None: ...

    @property
    def sampling(self) -> Sampling | None: ...

    @sampling.setter
    def sampling(self, arg: Sampling | None, /) -> None: ...

    @property
    def fingerprint_size(self) -> float | None: ...

    @fingerprint_size.setter
    def fingerprint_size(self, arg: float | None, /) -> None: ...

class AddOptions:
    def __init__(self) -> None: ...

    @property
    def source(self) -> Source: ...

    @source.setter
    def source(self, arg: Source, /) -> None: ...

    @property
    def train(self) -> TrainOptions: ...

    @train.setter
    def train(self, arg: TrainOptions, /) -> None: ...

    @property
    def model(self) -> Model | None: ...

    @model.setter
    def model(self, arg: Model | None, /) -> None: ...

    @property
    def uri(self) -> str: ...

    @uri.setter
    def uri(self, arg: str, /) -> None: ...

    @property
    def classes(self) -> list[str]: ...

    @classes.setter
    def classes(self, arg: Sequence[str], /) -> None: ...

    @property
    def label_type(self) -> LabelType: ...

    @label_type.setter
    def label_type(self, arg: LabelType, /) -> None: ...

    @property
    def replace(self) -> bool: ...

    @replace.setter
    def replace(self, arg: bool, /) -> None: ...

    @property
    def no_rows(self) -> bool: ...

    @no_rows.setter
    def no_rows(self, arg: bool, /) -> None: ...

    @property
    def overall(self) -> bool: ...

    @overall.setter
    def overall(self, arg: bool, /) -> None: ...

class RankOptions:
    def __init__(self, top: int | None, score: Score, estimator: Estimator, ifgt_error: float | None, seed: int, external: Callable[[str, str], Predictions]) -> None: ...

class BlendOptions:
    def __init__(self, combine: Combine | None, score: Score, top: int | None, can_run: Callable[[str, str], bool]) -> None: ...

class BacktestOptions:
    def __init__(self, scheme: Scheme, pool: PoolOptions, train: TrainOptions, batch_rows: int, most_training_rows: int | None, class_skew: float | None) -> None: ...

class Batch:
    def __init__(self, table: Table, labels: Column | None = None) -> None: ...

    @staticmethod
    def from_summaries(arg: Sequence[bytes], /) -> Batch: ...

class Ranking:
    @property
    def names(self) -> list[str]: ...

    @property
    def mmd2(self) -> list[float]: ...

    @property
    def accuracy(self) -> list[float | None]: ...

    @property
    def uris(self) -> list[str]: ...

    @property
    def scored(self) -> int: ...

    def novel_share(self, arg: Call, /) -> float: ...

    def report(self, arg: Call, /) -> Report: ...

class Blend:
    @property
    def shares(self) -> list[tuple[str, float]]: ...

    def serialize(self) -> bytes: ...

    @property
    def alarm(self) -> str: ...

    def predict(self, arg0: Table, arg1: Callable[[str, str], Predictions], arg2: Call, /) -> Predictions: ...

class Pool:
    @overload
    def __init__(self, arg: PoolOptions, /) -> None: ...

    @overload
    def __init__(self, arg0: str | os.PathLike, arg1: PoolOptions, /) -> None: ...

    @staticmethod
    def parse(arg0: bytes, arg1: PoolOptions, /) -> Pool: ...

    @staticmethod
    def recognizes(arg: str | os.PathLike, /) -> bool: ...

    def serialize(self) -> bytes: ...

    def without_members(self) -> Pool: ...

    def restore_blend(self, arg: bytes, /) -> Blend: ...

    def schema(self) -> Schema | None: ...

    def classes(self) -> list[str]: ...

    def label_type(self) -> LabelType: ...

    def report(self) -> Report: ...

    def remove(self, arg: Sequence[str], /) -> None: ...

    def export(self, arg: str, /) -> Model: ...

    def add(self, arg0: str, arg1: Dataset, arg2: AddOptions, arg3: Call, /) -> None: ...

    def add_by_domain(self, arg0: Dataset, arg1: AddOptions, arg2: Call, /) -> list[str]: ...

    def merge(self, arg0: Pool, arg1: bool, arg2: Call, /) -> None: ...

    def pin(self, arg0: bool, arg1: Call, /) -> None: ...

    def index(self, arg: Call, /) -> None: ...

    def rank(self, arg0: Batch, arg1: RankOptions, arg2: Call, /) -> Ranking: ...

    def choose(self, arg0: Batch, arg1: BlendOptions, arg2: Call, /) -> Blend: ...

    def summarize(self, arg0: Table, arg1: int, arg2: int, arg3: Call, /) -> bytes: ...

def backtest(arg0: Dataset, arg1: BacktestOptions, arg2: Call, /) -> Report: ...

class StreamOptions:
    def __init__(self) -> None: ...

    @property
    def window(self) -> int: ...

    @window.setter
    def window(self, arg: int, /) -> None: ...

    @property
    def patience(self) -> int | None: ...

    @patience.setter
    def patience(self, arg: int | None, /) -> None: ...

    @property
    def route_only(self) -> bool: ...

    @route_only.setter
    def route_only(self, arg: bool, /) -> None: ...

    @property
    def learn(self) -> bool: ...

    @learn.setter
    def learn(self, arg: bool, /) -> None: ...

    @property
    def label_delay(self) -> int: ...

    @label_delay.setter
    def label_delay(self, arg: int, /) -> None: ...

    @property
    def most_learned(self) -> int: ...

    @most_learned.setter
    def most_learned(self, arg: int, /) -> None: ...

    @property
    def train(self) -> TrainOptions: ...

    @train.setter
    def train(self, arg: TrainOptions, /) -> None: ...

class StreamOutput:
    @property
    def predictions(self) -> Predictions: ...

    @property
    def models(self) -> list[str]: ...

    @property
    def events(self) -> list[str]: ...

class Stream:
    @overload
    def __init__(self, arg0: Pool, arg1: StreamOptions, /) -> None: ...

    @overload
    def __init__(self, arg0: Pool, arg1: StreamOptions, arg2: bytes, /) -> None: ...

    @property
    def schema(self) -> Schema | None: ...

    @property
    def label_type(self) -> LabelType: ...

    def report(self) -> Report: ...

    def checkpoint(self) -> bytes: ...

    def process(self, arg0: Dataset, arg1: Call, /) -> StreamOutput: ...

    def learn(self, arg0: Dataset, arg1: Call, /) -> list[str]: ...

    def scores(self) -> list[tuple[str, float]]: ...

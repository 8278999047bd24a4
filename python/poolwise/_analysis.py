"""Questions about data: how far apart, how well a model does, and whether a pool helps."""

from typing import Any

from . import _core
from ._call import call, long_call
from ._classifier import Classifier
from ._dataset import to_dataset
from ._kernels import Kernel, to_core
from ._model import Model, seed_of
from ._options import configure, take, take_goal, takes
from ._pool import Pool
from ._regressor import Regressor
from ._results import Result
from ._tables import to_table


def _mmd_options(
    kernel: Kernel | str, random_state: Any, values: dict[str, Any]
) -> _core.MmdOptions:
    options = configure(_core.MmdOptions(), values)
    options.kernel, options.seed = to_core(kernel), seed_of(random_state)
    return options


def _pair(x: Any, y: Any) -> tuple[_core.Table, _core.Table]:
    return to_dataset(x, keep_empty=True).features, to_table(y)


@takes(_core.MmdOptions)
def mmd2(
    x: Any,
    y: Any,
    *,
    kernel: Kernel | str = "gaussian",
    n_jobs: int | None = None,
    random_state: Any = None,
    **options: Any,
) -> float:
    """Return the squared maximum mean discrepancy between two samples.

    Parameters
    ----------
    x, y : array, data frame or sparse matrix
    kernel : Gaussian, Laplacian, Linear, Polynomial or str, default="gaussian"
    **options
    n_jobs, random_state : int, optional

    Examples
    --------
    >>> from poolwise import Gaussian
    >>> x, y = [[0, 0], [1, 0], [0, 2], [3, 1]], [[1, 1], [2, 3], [4, 0]]
    >>> round(mmd2(x, y, kernel=Gaussian(gamma=0.1), scale="none"), 5)
    0.19616
    """
    return _core.mmd(*_pair(x, y), _mmd_options(kernel, random_state, options), call(n_jobs))


@takes(_core.TestOptions, _core.MmdOptions)
def mmd_test(
    x: Any,
    y: Any,
    *,
    kernel: Kernel | str = "gaussian",
    n_jobs: int | None = None,
    random_state: Any = None,
    progress: bool | None = None,
    **options: Any,
) -> Result:
    """Test whether two samples come from one distribution, by permutation.

    Parameters
    ----------
    x, y, kernel, n_jobs, random_state
        As in `mmd2`.
    **options

    Returns
    -------
    Result
        With ``p_value`` and ``mmd2``.
    """
    test = configure(_core.TestOptions(), take(options, _core.TestOptions))
    measure = _mmd_options(kernel, random_state, options)
    with long_call("testing", n_jobs, progress) as settings:
        return Result(_core.mmd_test(*_pair(x, y), measure, test, settings))


@takes(_core.EvaluateOptions)
def evaluate(
    X: Any,
    y: Any,
    estimator: Model | None = None,
    *,
    task: str | None = None,
    groups: Any = None,
    sample_weight: Any = None,
    test: tuple[Any, Any] | None = None,
    **options: Any,
) -> Result:
    """Cross-validate the whole of training: scaling, tuning and stacking see no test row.

    Parameters
    ----------
    X, y, groups, sample_weight
        As in `Classifier.fit`.
    estimator : Classifier or Regressor, optional
    task : {"classify", "regress"}, optional
        By default it is the estimator's, or else "classify".
    **options
    test : (X, y), optional
        Score these rows, and make no folds.

    Returns
    -------
    Result
        With ``accuracy``, ``balanced_accuracy``, ``log_loss`` and ``confusion`` of the best method,
        or in a regression ``rmse``, ``mae`` and ``r2``, and with ``scores`` for each method.
    """
    regress = Pool(task=task)._regresses(estimator)
    how = estimator or (Regressor if regress else Classifier)()
    goal = take_goal(options)
    evaluation = configure(_core.EvaluateOptions(), options)
    evaluation.train = configure(how._options(), goal)
    data = to_dataset(X, y, groups=groups, sample_weight=sample_weight, how=how, regress=regress)
    held_out = None if test is None else to_dataset(test[0], test[1], new=False, regress=regress)
    with long_call("evaluating", how.n_jobs, how.progress) as settings:
        return Result(
            _core.evaluate(data, held_out, evaluation, settings),
            "scores",
        )


@takes(_core.BacktestOptions, _core.PoolOptions)
def backtest(
    X: Any,
    y: Any,
    by: Any,
    *,
    period: str | None = None,
    estimator: Model | None = None,
    task: str | None = None,
    kernel: Kernel | str | None = None,
    preset: str | None = None,
    n_jobs: int | None = None,
    random_state: Any = None,
    progress: bool | None = None,
    **options: Any,
) -> Result:
    """Compare a pool's blend with simpler strategies on labelled history.

    Parameters
    ----------
    X, y
        As in `Classifier.fit`.
    by : array
        Each row's domain.
    period : {"day", "week", "month", "quarter", "year"}, optional
        Take `by` for dates, and make each such period a domain.
    estimator : Classifier or Regressor, optional
    **options
    task, kernel, preset, n_jobs, random_state, progress
        As in `Pool`.

    Returns
    -------
    Result
        With ``helps``, the pool's ``lead`` over one model between ``low`` and ``high``, and
        ``strategies``: blend, best, uniform, newest, everything, hindsight, unadapted, and majority
        or in a regression mean.
    """
    backtesting = configure(_core.BacktestOptions(), take(options, _core.BacktestOptions))
    goal = take_goal(options)
    pool = Pool(task=task, kernel=kernel, preset=preset, n_jobs=n_jobs, **options)
    regress = pool._regresses(estimator)
    how = estimator or (Regressor if regress else Classifier)(
        random_state=random_state, preset=preset
    )
    backtesting.pool, backtesting.train = pool._options(), configure(how._options(), goal)
    data = to_dataset(X, y, domains=by, period=period, how=how, regress=regress)
    with long_call("backtesting", pool._n_jobs(how), progress) as settings:
        return Result(_core.backtest(data, backtesting, settings), "strategies")

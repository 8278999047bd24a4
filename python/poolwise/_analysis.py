"""Questions about data: how far apart, how well a model does, and whether a pool helps."""

from typing import Any

from . import _core
from ._call import builtin, call, choose, is_standard, long_call
from ._classifier import Classifier, seed_of
from ._kernels import Kernel, to_core
from ._pool import Pool
from ._results import Result
from ._tables import to_dataset, to_table, training_table


def _mmd_options(
    kernel: Kernel | str, estimator: str, scale: str, random_state: Any
) -> _core.MmdOptions:
    chosen = choose(_core.Estimator, estimator, "estimator")
    return _core.MmdOptions(to_core(kernel), chosen, is_standard(scale), seed_of(random_state))


def _pair(x: Any, y: Any) -> tuple[_core.Table, _core.Table]:
    return to_dataset(training_table(x), keep_empty=True).features, to_table(y)


def mmd2(
    x: Any,
    y: Any,
    *,
    kernel: Kernel | str = "gaussian",
    estimator: str = "biased",
    scale: str = "standard",
    n_jobs: int | None = None,
    random_state: Any = None,
) -> float:
    """Return the squared maximum mean discrepancy between two samples.

    Parameters
    ----------
    x, y : array, data frame or sparse matrix
    kernel : Gaussian, Laplacian, Linear, Polynomial or str, default="gaussian"
    estimator : {"biased", "unbiased", "linear"}, default="biased"
        The last two can be negative. "linear" takes random pairs, in linear time.
    scale : {"standard", "none"}, default="standard"
    n_jobs, random_state : int, optional

    Examples
    --------
    >>> from poolwise import Gaussian
    >>> x, y = [[0, 0], [1, 0], [0, 2], [3, 1]], [[1, 1], [2, 3], [4, 0]]
    >>> round(mmd2(x, y, kernel=Gaussian(gamma=0.1), scale="none"), 5)
    0.19616
    """
    return _core.mmd(
        *_pair(x, y), _mmd_options(kernel, estimator, scale, random_state), call(n_jobs)
    )


def mmd_test(
    x: Any,
    y: Any,
    *,
    permutations: int = 999,
    block: int | str = 1,
    kernel: Kernel | str = "gaussian",
    estimator: str = "biased",
    scale: str = "standard",
    n_jobs: int | None = None,
    random_state: Any = None,
    progress: bool | None = None,
) -> Result:
    """Test whether two samples come from one distribution, by permutation.

    Parameters
    ----------
    permutations : int, default=999
    block : int or "auto", default=1
        Rows in time order must be permuted in runs; "auto" picks their length.
    x, y, kernel, estimator, scale, n_jobs, random_state
        As in `mmd2`.

    Returns
    -------
    Result
        With ``p_value`` and ``mmd2``.
    """
    if block != "auto" and (isinstance(block, str) or block < 1):
        raise _core.OptionError(f"block is {block!r}; give a number of rows, or 'auto'")
    options = _mmd_options(kernel, estimator, scale, random_state)
    run = 0 if block == "auto" else int(block)
    with long_call("testing", n_jobs, progress) as settings:
        return Result(
            _core.mmd_test(*_pair(x, y), options, max(builtin(permutations), 0), run, settings)
        )


def evaluate(
    X: Any,
    y: Any,
    estimator: Classifier | None = None,
    *,
    folds: int = 5,
    compare: bool = False,
    groups: Any = None,
    sample_weight: Any = None,
    test: tuple[Any, Any] | None = None,
) -> Result:
    """Cross-validate the whole of training: scaling, tuning and stacking see no test row.

    Parameters
    ----------
    X, y, groups, sample_weight
        As in `Classifier.fit`.
    estimator : Classifier, optional
    folds : int, default=5
    compare : bool, default=False
        Score every method. The pairwise ones share one set of base fits.
    test : (X, y), optional
        Score these rows, and make no folds.

    Returns
    -------
    Result
        With ``accuracy``, ``balanced_accuracy``, ``log_loss`` and ``confusion`` of the best method,
        and ``scores`` for each.
    """
    how = estimator or Classifier()
    data = to_dataset(
        training_table(X), y, groups=groups, sample_weight=sample_weight, include=how.include
    )
    held_out = None if test is None else to_dataset(to_table(test[0]), test[1], find_ids=False)
    with long_call("evaluating", how.n_jobs, how.progress) as settings:
        return Result(
            _core.evaluate(
                data, held_out, how._options(), max(builtin(folds), 0), bool(compare), settings
            ),
            "scores",
        )


def backtest(
    X: Any,
    y: Any,
    by: Any,
    *,
    scheme: str = "within",
    estimator: Classifier | None = None,
    batch_rows: int = 100,
    max_rows: int | None = None,
    skew: float | None = None,
    **pool: Any,
) -> Result:
    """Compare a pool's blend with simpler strategies on labelled history.

    Parameters
    ----------
    X, y
        As in `Classifier.fit`.
    by : array
        Each row's domain.
    scheme : {"within", "leave-out", "past"}, default="within"
        Predict a domain with all models, with the others', or with the earlier ones'.
    estimator : Classifier, optional
    batch_rows : int, default=100
    max_rows : int, optional
        Train on at most this many rows of a domain.
    skew : float, optional
        Redraw each batch with class shares from a Dirichlet of this concentration.
    **pool
        The settings of `Pool`.

    Returns
    -------
    Result
        With ``strategies``: blend, best, uniform, newest, everything and hindsight.
    """
    settings = Pool(**pool)
    how = estimator or Classifier(random_state=pool.get("random_state"), preset=pool.get("preset"))
    chosen = choose(_core.Scheme, scheme, "scheme")
    options = _core.BacktestOptions(
        chosen, settings._options(), how._options(), *map(builtin, (batch_rows, max_rows, skew))
    )
    data = to_dataset(training_table(X), y, domains=by, include=how.include)
    with long_call("backtesting", settings._n_jobs(how), settings.progress) as running:
        return Result(_core.backtest(data, options, running), "strategies")

"""The kernels that compare rows."""

from dataclasses import asdict, dataclass

from . import _core
from ._options import configure, defaults

_DEFAULTS = defaults(_core.Kernel)


@dataclass(frozen=True)
class Gaussian:
    """``exp(-gamma * |x - y|^2)``.

    Parameters
    ----------
    gamma : float, optional
        By default, one over the median of the squared distances that are not zero.
    three_widths : bool, default=True
        Without `gamma`, average the kernels at 1, 4 and 16 times that default.
    """

    gamma: float | None = None
    three_widths: bool = _DEFAULTS["three_widths"]


@dataclass(frozen=True)
class Laplacian:
    """``exp(-gamma * sum(abs(x - y)))``; `gamma` defaults to one over the median distance."""

    gamma: float | None = None


@dataclass(frozen=True)
class Linear:
    """``x @ y``, which compares only the means."""


@dataclass(frozen=True)
class Polynomial:
    """``(gamma * x @ y + offset) ** degree``; `gamma` defaults as the Gaussian's does."""

    degree: int = _DEFAULTS["degree"]
    offset: float = _DEFAULTS["offset"]
    gamma: float | None = None


Kernel = Gaussian | Laplacian | Linear | Polynomial
_BY_NAME: dict[str, Kernel] = {
    type(kernel).__name__.lower(): kernel
    for kernel in (Gaussian(), Laplacian(), Linear(), Polynomial())
}


def to_core(kernel: Kernel | str) -> _core.Kernel:
    """Convert a kernel, or the name of one with its defaults."""
    chosen = _BY_NAME.get(kernel) if isinstance(kernel, str) else kernel
    for name, usual in _BY_NAME.items():
        if isinstance(chosen, type(usual)):
            return configure(_core.Kernel(), {"kernel": name} | asdict(chosen))
    raise _core.OptionError(f"kernel is {kernel!r}; choose from {', '.join(_BY_NAME)}")

"""Keywords, defaults and docstrings, from the library's own declarations of its options."""

import inspect
import re
import textwrap
from collections.abc import Callable, Mapping
from functools import cache, wraps
from typing import Any, Protocol, TypeVar

from . import _core

_DOCSTRING_WIDTH = 96


class _Options(Protocol):
    def set(self, name: str, value: object, /) -> None: ...
    def declared(self) -> list[Any]: ...


_Group = TypeVar("_Group", bound=_Options)
_Target = TypeVar("_Target", bound=Callable[..., Any])


@cache
def _declarations(group: type[_Options]) -> dict[str, Any]:
    return {option["name"]: option for option in group().declared()}


@cache
def defaults(group: type[_Options]) -> dict[str, Any]:
    """Return each option's default. It is None where a preset or the data decides."""
    preset = getattr(group, "paper", group)().declared()
    values: dict[str, Any] = {}
    for (name, option), other in zip(_declarations(group).items(), preset, strict=True):
        value = option["value"]
        if value in ("", [], {}) or value != other["value"]:
            value = None
        values[name] = int(value) if option["type"] == "int" and value is not None else value
    return values


def configure(options: _Group, values: Mapping[str, Any]) -> _Group:
    """Set options by name. None leaves an option as it is."""
    for name, value in values.items():
        if name not in _declarations(type(options)):
            raise TypeError(f"got an unexpected keyword argument {name!r}")
        if value is not None:
            options.set(name, value)
    return options


def take(values: dict[str, Any], group: type[_Options]) -> dict[str, Any]:
    """Remove a group's options from some keyword arguments, and return them."""
    return {name: values.pop(name) for name in _declarations(group) if name in values}


def take_goal(values: dict[str, Any]) -> dict[str, Any]:
    """Remove the two options of training that every call that trains also takes by itself."""
    return {name: values.pop(name, None) for name in ("metric", "positive")}


def with_defaults(
    group: type[_Options], values: Mapping[str, Any], without: tuple[str, ...] = ()
) -> dict[str, Any]:
    """Return every option of a group, without checking the values, as scikit-learn asks."""
    usual = {name: value for name, value in defaults(group).items() if name not in without}
    if unknown := values.keys() - usual.keys():
        raise TypeError(f"got an unexpected keyword argument {min(unknown)!r}")
    return usual | dict(values)


def _describe(option: Mapping[str, Any], default: Any) -> str:
    kind = "{" + ", ".join(f'"{name}"' for name in option["choices"]) + "}"
    usual = "optional" if default is None else f"default={default!r}"
    sentences = option["help"]
    if default is None and option["value"] not in (None, "", [], {}):
        value = int(option["value"]) if option["type"] == "int" else option["value"]
        sentences += f" Without a preset, it is {value!r}."
    lines = textwrap.wrap(
        sentences, _DOCSTRING_WIDTH, initial_indent="    ", subsequent_indent="    "
    )
    return "\n".join(
        [f"{option['name']} : {kind if option['choices'] else option['type']}, {usual}", *lines]
    )


def _copy(function: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(function)
    def copied(*arguments: Any, **keywords: Any) -> Any:
        return function(*arguments, **keywords)

    return copied


def takes(*groups: type[_Options], without: tuple[str, ...] = ()) -> Callable[[_Target], _Target]:
    """Show the groups' options in a signature that takes ``**options``, and in its docstring.

    In the docstring they replace the line ``**options``. Those in the signature are skipped.
    """

    def decorate(target: _Target) -> _Target:
        function: Any = target
        if isinstance(target, type):
            # The class gets its own copy, since others may inherit the same function.
            function = target.__init__ = _copy(target.__init__)  # type: ignore[misc]
        signature = inspect.signature(function)
        parameters = [one for one in signature.parameters.values() if one.kind != one.VAR_KEYWORD]
        entries = []
        for group in groups:
            for name, option in _declarations(group).items():
                if name in without or any(one.name == name for one in parameters):
                    continue
                default = defaults(group)[name]
                parameters.append(
                    inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default)
                )
                entries.append(_describe(option, default))
        function.__signature__ = signature.replace(parameters=parameters)
        target.__doc__ = re.sub(
            r"^( *)\*\*options$",
            lambda line: textwrap.indent("\n".join(entries), line[1]),
            target.__doc__ or "",
            flags=re.MULTILINE,
        )
        return target

    return decorate


def is_paper(preset: str | None) -> bool:
    """Check a preset's name, and tell whether it is the one that changes a pool's settings too."""
    if preset not in (None, "fast", "paper"):
        raise _core.OptionError(f"preset is {preset!r}; choose 'fast', 'paper' or None")
    return preset == "paper"

"""A page's settings in its URL. Only those that differ from their defaults are written."""

import math
from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import urlencode

import param


def settings_of(state: param.Parameterized) -> list[str]:
    return [name for name in state.param if name != "name"]


def defaults(state: param.Parameterized) -> dict[str, Any]:
    return {name: type(state).param[name].default for name in settings_of(state)}


def values(state: param.Parameterized) -> dict[str, Any]:
    return {name: getattr(state, name) for name in settings_of(state)}


def _write(value: Any) -> str:
    if isinstance(value, list | tuple):
        return "|".join(map(str, value))
    return str(int(value) if isinstance(value, bool) else value)


def _read(parameter: param.Parameter, text: str) -> Any:
    if isinstance(parameter, param.Selector):
        return {_write(choice): choice for choice in parameter.objects}[text]
    if isinstance(parameter, param.Boolean):
        return {"0": False, "1": True}[text]
    if isinstance(parameter, param.Integer):
        return int(text)
    if isinstance(parameter, param.Number):
        if not math.isfinite(float(text)):
            raise ValueError(text)
        return float(text)
    if isinstance(parameter, param.Range):
        return tuple(map(float, text.split("|")))
    if isinstance(parameter, param.List):
        return text.split("|") if text else []
    return text


def query(page: str, states: Iterable[param.Parameterized]) -> str:
    changed = {
        name: _write(getattr(state, name))
        for state in states
        for name in settings_of(state)
        if getattr(state, name) != type(state).param[name].default
    }
    return "?" + urlencode({"page": page, **changed})


def restore(state: param.Parameterized, arguments: Mapping[str, str]) -> list[str]:
    """Set what the arguments give, and return a sentence for each that cannot be used."""
    faults = []
    for name in settings_of(state):
        if name in arguments:
            try:
                setattr(state, name, _read(state.param[name], arguments[name]))
            except (KeyError, ValueError):
                given = f"{name}={arguments[name][:40]}"
                faults.append(f"The link's {given} is not valid, so the default is used.")
    return faults

"""What the immutable values share."""

from __future__ import annotations

import reprlib
from collections.abc import Callable
from typing import Any, ClassVar

from .._subclasses import Subclassable
from .values import shortest


class Value(Subclassable):
    """An immutable value that is its constructor's arguments, which it has as attributes."""

    __slots__ = ()
    _defaults: ClassVar[dict[str, object]]
    _holds_float32: ClassVar[bool] = True  # so that its floats are shown with fewer digits

    def _arguments(self) -> tuple[Any, ...]:
        return tuple(getattr(self, name) for name in self._defaults)

    _identity = _arguments  # what equal values have in common

    def __setattr__(self, name: str, value: object = None) -> None:
        if name in self._defaults:
            raise AttributeError(f"{type(self).__name__} is immutable: make a new one to change {name}")
        super().__setattr__(name, value)

    def __delattr__(self, name: str) -> None:
        raise AttributeError(f"{type(self).__name__} is immutable")

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Value) or other._defaults is not self._defaults:
            return NotImplemented
        return self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self._arguments()

    def _call(self, show: Callable[[Any], str]) -> str:
        given = {name: value for name, value in zip(self._defaults, self._arguments()) if value != self._defaults[name]}
        shown = [f"{name}={show(shortest(value) if self._holds_float32 else value)}" for name, value in given.items()]
        return f"{type(self).__name__}({', '.join(shown)})"

    def __repr__(self) -> str:
        return self._call(repr)

    def __str__(self) -> str:
        """As the repr, but with long sequences cut short, for messages."""
        return self._call(reprlib.repr)

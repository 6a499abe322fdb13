"""Keeps tracebacks from holding a caller's memory."""

from __future__ import annotations

from functools import wraps
from traceback import clear_frames
from typing import Any, Callable, TypeVar, cast

_Function = TypeVar("_Function", bound=Callable[..., Any])


def forgets_arguments(function: _Function) -> _Function:
    """Clears a Python function's frames when it raises. Compiled functions keep no locals anyway.

    While an exception lived, they would keep an mmap from closing and LiteRT from running.
    """

    @wraps(function)
    def call(*arguments: Any, **options: Any) -> Any:
        try:
            return function(*arguments, **options)
        except Exception as error:
            del arguments, options
            clear_frames(error.__traceback__)
            raise

    return cast(_Function, call)

"""A processor's settings, from its class's defaults and the documents that overrule them."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from .files import NO_DOCUMENT, Document, shown
from .parsers import LONGEST_SIDE, InvalidValue, Size, flag

T = TypeVar("T")

# The most pixels that a configuration may demand for one image. They are 3 GB of float32, and 16 times as many as the
# largest budget of Qwen 3.
MOST_PIXELS = 1 << 28


class Settings:
    """Checks each setting as it is read, and keeps those that count, which alone describe the processor.

    `documents` come in rising order of priority, and `overrides` win over them all. A key that `defaults` lacks is one
    that the class does not support.
    """

    def __init__(
        self, owner: str, defaults: Mapping[str, Any], documents: Sequence[Document], overrides: Document = NO_DOCUMENT
    ) -> None:
        self.owner = owner
        self.counted: dict[str, Any] = {}
        self._defaults = Document(f"{documents[0].origin}, with the defaults of {owner}", defaults)
        # An override of None leaves a setting alone, as an optional argument would. For any other key it is a null.
        given = {key: value for key, value in overrides.values.items() if value is not None or key not in defaults}
        self._documents = [self._defaults, *documents, overrides._replace(values=given)]
        self._checked: set[str] = set()

    def rank(self, key: str) -> int:
        """The priority of the document that gives the key's value: 0 for a default."""
        return max((rank for rank, document in enumerate(self._documents) if key in document.values), default=0)

    def _document(self, key: str) -> Document:
        document = self._documents[self.rank(key)]
        return self._defaults if document.values.get(key) is None else document

    def is_null(self, key: str) -> bool:
        return self._documents[self.rank(key)].values.get(key) is None

    def error(self, key: str, problem: str) -> ValueError:
        return self._document(key).error(key, problem)

    def check(self, key: str, parse: Callable[[object], T]) -> T:
        """Gives a setting without counting it. A null takes the default."""
        self._checked.add(key)
        value = self._document(key).values.get(key)
        if value is None:
            raise ValueError(f"{self._documents[1].origin}: {key} is missing, but {self.owner} needs it")
        try:
            return parse(value)
        except InvalidValue as must_be:
            raise self.error(key, f"but must be {must_be}") from None

    def count(self, key: str, value: T) -> T:
        self._checked.add(key)
        self.counted[key] = value
        return value

    def read(self, key: str, parse: Callable[[object], T]) -> T:
        return self.count(key, self.check(key, parse))

    def overrule(self, key: str, value: object, given_by: str) -> None:
        """Gives `key` the value that a document has under an older name."""
        self._documents.insert(-1, Document(f"{self._document(given_by).origin}, by {given_by}", {key: value}))

    def supports(self, key: str) -> bool:
        return key in self._defaults.values

    def check_optional(self, key: str, parse: Callable[[object], T]) -> T | None:
        """Gives None for a null, or if the class does not support the key."""
        if not self.supports(key):
            return None
        self._checked.add(key)
        return None if self.is_null(key) else self.check(key, parse)

    def read_optional(self, key: str, parse: Callable[[object], T]) -> T | None:
        return self.count(key, self.check_optional(key, parse)) if self.supports(key) else None

    def is_on(self, key: str) -> bool:
        """Reads a switch. transformers takes a null for off, whatever the default is."""
        return self.supports(key) and self.count(key, bool(self.check_optional(key, flag)))

    def limit(self, key: str, size: Size, count: int = 1) -> None:
        """Refuses a setting that makes every image `count` pictures of that size, if those are empty or too large."""
        if min(size) < 1 or max(size) > LONGEST_SIDE or count * size[0] * size[1] > MOST_PIXELS:
            pictures = f"{count} times " * (count > 1) + f"{shown(size[0])} x {shown(size[1])}"
            raise self.error(
                key,
                f"which asks for {pictures} pixels; a side must be from 1 to {LONGEST_SIDE}, "
                f"and an image's result may have {MOST_PIXELS} pixels at most",
            )

    def refuse_the_rest(self, fixed: Mapping[str, object], harmless: Mapping[str, Callable[[object], object]]) -> None:
        """Goes through the keys that were not read, so that none is dropped that could have changed the result.

        Those in `fixed` are supported with that one value. Those in `harmless` need only satisfy their parsers.
        """
        for key in dict.fromkeys(key for document in self._documents for key in document.values):
            if key in self._checked:
                continue
            if key in fixed:
                if self._value_of_fixed(key, fixed[key]) != fixed[key]:
                    document = self._documents[self.rank(key)]
                    raise document.error(key, f"but for {self.owner} only {key}={fixed[key]!r} is supported")
            elif self.is_null(key):
                continue
            elif key in harmless:
                self.check(key, harmless[key])
            elif not self.supports(key):
                advice = "" if self._documents[-1] is self._document(key) else f"; to disregard it, pass {key}=None"
                raise self.error(key, f"but {self.owner} has no such setting that restride knows{advice}")
        # Where the default itself is not supported, the value that replaced it counts.
        for key in fixed.keys() & self._defaults.values.keys():
            if key not in self.counted and self._defaults.values[key] != fixed[key]:
                self.count(key, fixed[key])

    def _value_of_fixed(self, key: str, supported: object) -> object:
        if isinstance(supported, bool):
            return not self.is_null(key) and self.check(key, flag)
        return supported if self.is_null(key) else self.check(key, str)

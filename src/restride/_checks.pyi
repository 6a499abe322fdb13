from typing import Any

RANK_LIMIT: int

class RankError(ValueError, IndexError):
    """The wrong number of indices, which is a wrong size and a bad index alike."""

def integer(value: Any, name: str, least: int | None = None, bits: int = 64) -> int: ...
def integers(values: Any, name: str, least: int | None = None, bits: int = 64) -> tuple[int, ...]: ...

from collections.abc import Iterable, Sequence
from typing import Any, Literal, SupportsIndex

import numpy as np
from typing_extensions import disjoint_base

from ._parts import Part

VALUE_TYPES: dict[str, int]

@disjoint_base
class Job:
    @property
    def nbytes(self) -> int: ...
    @property
    def kernels(self) -> list[str]: ...
    def set_formula(
        self,
        src: np.dtype[Any],
        dst: np.dtype[Any],
        operations: Iterable[tuple[str, int, Sequence[bytes]]],
        away: bool,
        elements: int,
    ) -> None: ...
    def add(self, parts: Iterable[Part], width: int, constant: bytes | None = None) -> None: ...

def supported_isas() -> list[str]: ...
def use_isa(name: str) -> None: ...
def isa() -> Literal["avx2", "neon", "scalar"]:
    """The kernels in use: "avx2", "neon" or "scalar". RESTRIDE_ISA forces one at import."""

def get_num_threads() -> int:
    """The threads that a large job may use, the calling one included.

    Until it is set, this is the number of CPUs that the calling thread may run on, up to 4.
    """

def set_num_threads(n: SupportsIndex) -> None:
    """Lets a large job use up to `n` threads, from 1 to 64. RESTRIDE_NUM_THREADS does so at import.

    Results do not depend on it.
    """

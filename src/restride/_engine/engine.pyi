from typing import Any, SupportsIndex

from numpy.typing import NDArray

from ..typing import Isa

def record_plans(jobs: list[str] | None) -> None: ...
def cache_sizes() -> tuple[tuple[int, int], tuple[int, int]]: ...
def note_fork() -> None: ...
def clear_caches() -> None: ...
def lay_on_white(rgba: Any) -> NDArray[Any]: ...
def supported_isas() -> list[str]: ...
def use_isa(name: str, eager: bool = False) -> None: ...
def allow_backoff(allowed: bool) -> None: ...
def isa() -> Isa:
    """The kernels in use: "avx512", "avx2", "neon" or "scalar". RESTRIDE_ISA forces one at import.

    On ARM it may also force "neon-nodot", which leaves out the dot-product instructions of a CPU that has them.
    """

def get_num_threads() -> int:
    """The threads that a large job may use, the calling one included.

    Until it is set, this is the number of CPUs that the calling thread may run on, up to 4 and
    up to a container's CPU quota.
    """

def set_num_threads(n: SupportsIndex) -> None:
    """Lets a large job use up to `n` threads, from 1 to 64. RESTRIDE_NUM_THREADS does so at import.

    Results do not depend on it.
    """

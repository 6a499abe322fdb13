from typing import Any

import numpy as np
from numpy.typing import DTypeLike

def checked_dtype(dtype: DTypeLike) -> np.dtype[Any]: ...
def dtype_name(dtype: np.dtype[Any]) -> str: ...

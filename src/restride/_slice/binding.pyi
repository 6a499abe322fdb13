from typing import Any, final

@final
class Binding:
    def run(self) -> None: ...

def bind(
    input: Any, begin: Any, end: Any, strides: Any, output: Any, rank: int | None, flags: tuple[int, ...]
) -> Binding: ...

from typing_extensions import disjoint_base

@disjoint_base
class Axes:
    @property
    def letters(self) -> str: ...
    @property
    def block(self) -> int: ...

def parse_axes(text: str | None) -> Axes: ...

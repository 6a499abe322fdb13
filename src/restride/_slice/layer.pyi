from typing import Any

class StridedSliceLayer:
    """`strided_slice` in the form of an inference runtime's layer: configure once, then run."""

    def configure(
        self,
        input: Any,
        begin: Any,
        end: Any,
        strides: Any,
        output: Any,
        begin_mask: int = 0,
        end_mask: int = 0,
        shrink_axis_mask: int = 0,
        rank: int | None = None,
        *,
        ellipsis_mask: int = 0,
        new_axis_mask: int = 0,
        offset: bool = False,
    ) -> None:
        """Binds the operands and keeps them. Their contents need not be ready until `run`.

        Only the first `rank` entries of `begin`, `end` and `strides` count; by default, all.
        """
    def run(self) -> None:
        """Slices what `input` holds now, as `begin`, `end` and `strides` say now, into `output`."""

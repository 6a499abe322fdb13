# StridedSlice as a layer that is bound once and run many times.
# It reads its arguments with operands.pxi, checks `out` with out.pxi, and runs slice_into of slicing.pyx.


cdef object pinned(object operand):
    """A Tensor that holds an operand's memory. What may give only a copy is left, to be read anew."""
    shares = PyObject_CheckBuffer(operand) or is_foreign_tensor(operand)
    return Tensor(operand) if shares and not isinstance(operand, Tensor) else operand


@cython.final
@cython.internal
cdef class Binding:
    """The operands of one `configure`. It never changes, so a run is not disturbed by the next one."""

    cdef object input, begin, end, strides, output
    cdef tuple flags
    cdef int64_t rank

    cdef int read(self, Operands* o) except -1:
        """The operands as they are now."""
        read_lists(o, self.begin, self.end, self.strides, self.rank)
        begin_mask, end_mask, ellipsis_mask, new_axis_mask, shrink_axis_mask, offset = self.flags
        return read_flags(o, begin_mask, end_mask, ellipsis_mask, new_axis_mask, shrink_axis_mask, offset)

    def __deepcopy__(self, memo):
        return self


# A plain class with compiled methods, so that it pickles and mixes in as any other does.
class StridedSliceLayer:
    """`strided_slice` in the form of an inference runtime's layer: configure once, then run.

    >>> x, y, begin = np.arange(6), np.zeros(2, int), np.array([0])
    >>> layer = StridedSliceLayer()
    >>> layer.configure(x, begin, [2], [1], y, offset=True)
    >>> begin[0] = 3
    >>> layer.run()
    >>> y.tolist()
    [3, 4]
    """

    __module__ = "restride"
    _binding = None

    @cython.embedsignature(False)
    def configure(
        self, input, begin, end, strides, output, begin_mask=0, end_mask=0, shrink_axis_mask=0, rank=None, *,
        ellipsis_mask=0, new_axis_mask=0, offset=False,
    ):
        """Binds the operands and keeps them. Their contents need not be ready until `run`.

        Only the first `rank` entries of `begin`, `end` and `strides` count; by default, all.
        """
        cdef View src, dst
        cdef Operands o
        _owners = open_source(input, &src, "input"), open_out(output, &dst, "output")
        check_dtype(&src, &dst, "output")
        cdef Binding binding = Binding.__new__(Binding)
        binding.input, binding.output = pinned(input), pinned(output)
        binding.begin, binding.end, binding.strides = pinned(begin), pinned(end), pinned(strides)
        binding.rank = <int64_t>ALL_ENTRIES if rank is None else <int64_t>integer(rank, "rank", 0)
        binding.flags = (begin_mask, end_mask, ellipsis_mask, new_axis_mask, shrink_axis_mask, offset)
        binding.read(&o)  # refuses operands of a kind or length that no contents could make right
        self._binding = binding

    @cython.embedsignature(False)
    def run(self):
        """Slices what `input` holds now, as `begin`, `end` and `strides` say now, into `output`."""
        cdef Operands o
        cdef Binding binding = self._binding
        if binding is None:
            raise RuntimeError("run() needs configure() first")
        binding.read(&o)
        slice_into(binding.input, &o, binding.output)

    configure.__module__ = run.__module__ = __module__

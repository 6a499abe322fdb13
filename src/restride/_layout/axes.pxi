# Axis letters: "NCHW16c" names a tensor's axes, and the pattern "NHWC->NCHW" both sides of a conversion.
# `integer` comes from checks.pxi, and all else from layouts.pyx and its imports.

cdef enum:
    MOST_REMEMBERED = 256  # programs have a few; one that makes up more starts over
    LOWER_CASE = 0x20  # its bit in ASCII

cdef object AXES = re.compile(r"([A-Za-z]{0,26}|[A-Za-z](?: +[A-Za-z]){1,25})(?: *([1-9][0-9]{0,18})([a-z]))?")
cdef dict known_axes = {}


@cython.no_gc
cdef class Axes:
    """A capital for each axis, and the one axis that may be blocked."""


cdef str axes_text(str letters, int block_axis, int64_t block):
    return letters if block_axis < 0 else f"{letters}{block}{letters[block_axis].lower()}"


cdef object remember(dict known, str text, object parsed):
    """Keeps what was worked out for a text, and gives it back."""
    if len(known) >= MOST_REMEMBERED:
        known.clear()
    known[text] = parsed
    return parsed


cdef Axes read_axes(str text):
    match = AXES.fullmatch(text)
    if not match:
        raise ValueError(f'axes is {text!r}, but must be a letter for each axis, such as "NHWC" or "NCHW16c"')
    letters, block, blocked = match.groups()
    letters = letters.replace(" ", "").upper()
    if len(set(letters)) < len(letters):
        raise ValueError(f'axes "{text}" repeats a letter, but each axis needs its own')
    if block and blocked.upper() not in letters:
        raise ValueError(f'axes "{text}" blocks axis {blocked.upper()}, which is not among "{letters}"')
    cdef Axes axes = Axes.__new__(Axes)
    axes.letters = letters
    axes.block_axis = letters.index(blocked.upper()) if block else -1
    axes.block = integer(int(block), "the block size") if block else 0
    axes.text = axes_text(letters, axes.block_axis, axes.block)
    return axes


cpdef Axes parse_axes(object text):
    """No letters, for None."""
    text = read_axes_text(text, "NHWC") or ""
    cdef dict known = <dict>threads_own("restride.axes", known_axes)
    axes = known.get(text)
    return remember(known, text, read_axes(text)) if axes is None else axes


cdef tuple parse_pattern(str text):
    """The source's Axes and the result's. A side that is left unnamed has no letters."""
    sides = (text or "").split("->")
    if len(sides) > 2:
        raise ValueError(f'axes is {text!r}, but must have one arrow at most, as in "NHWC->NCHW"')
    try:
        return parse_axes(sides[0].strip()), parse_axes(sides[1].strip() if sides[1:] else None)
    except ValueError as error:
        raise ValueError(f'in "{text}": {error}') from None


cdef int find_axis(object axis, const char* letters, int ndim, str name) except -1:
    """The position of an axis that is given as a letter or as an index."""
    cdef int64_t index = -1
    if isinstance(axis, str):
        if len(axis) == 1 and c"A" <= (<int>ord(axis) & ~LOWER_CASE) <= c"Z":
            index = position(letters, <int>ord(axis) & ~LOWER_CASE)
        if index < 0:
            have = f'the axes are "{letters.decode()}"' if letters[0] else "the axes have no letters"
            raise ValueError(f"{name} names axis {axis!r}, but {have}")
        return <int>index
    if not is_plain_integer(axis, &index):
        index = integer(axis, f"the axis of {name}")
    if not -ndim <= index < ndim:
        raise RankError(f"{name} names axis {index}, but there are {ndim} axes")
    return <int>(index + ndim if index < 0 else index)


cdef str letters_of_side(Axes named, const View* view, str own, str name, str pattern):
    """One side's letters: those in the pattern, which must agree with a Tensor's own. `view` may be NULL."""
    if not named.letters:
        return own
    cdef int block_axis = view.block_axis if view else -1
    cdef bint same_blocks = not named.block or (named.block_axis == block_axis and named.block == view.block)
    if own and (named.letters != own or not same_blocks):
        hint = "" if "->" in pattern else f'; to name the result\'s, write "->{named.text}"'
        raise ValueError(
            f'"{pattern}" gives {name} the axes "{named.text}", '
            f'but it has its own axes "{axes_text(own, block_axis, view.block)}"{hint}'
        )
    if not same_blocks:
        raise ValueError(
            f'"{pattern}" has a blocked axis, so {name} must be a Tensor whose Layout has axes "{named.text}"'
        )
    if view and len(named.letters) != view.ndim:
        hint = "; describe raw memory with Tensor(buffer, Layout(...))" if view.ndim == 1 else ""
        raise ValueError(f'"{pattern}" names {len(named.letters)} axes, but {name} has shape {shape_of(view)}{hint}')
    return named.letters

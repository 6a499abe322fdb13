# What a `Warp` holds: its matrices, and their inverses.
# Its readers of arguments come from arguments.pxi.

cdef extern from "core/warp/fit.h":
    enum:
        RS_FARTHEST_POSITION

    bint rs_is_finite_map(const rs_map*, int rows)
    bint rs_invert(const rs_map*, int rows, rs_map* inverse)
    bint rs_reaches_too_far(const rs_map* inverse, const int64_t* size)
    void rs_map_point(const rs_map*, int rows, const double* point, float* mapped)
    bint rs_fit_similarity(const double* point, const double* target, int64_t count, rs_map*)
    bint rs_fit_affine(const double* point, const double* target, int64_t count, rs_map*)
    bint rs_fit_perspective(const double* point, const double* target, int64_t count, rs_map*)


cdef tuple WARP_METHODS = ("opencv4-linear", "opencv4-cubic")
cdef tuple BORDERS = ("fill", "edge")
cdef tuple KINDS = ("similarity", "affine", "perspective")

cdef enum Kind:
    SIMILARITY, AFFINE, PERSPECTIVE


cdef str WHY_OPENCV_4 = (
    ". These are the bytes of OpenCV 4 on x86-64, which published models were trained with; "
    'OpenCV 5 has no single result, since its bytes depend on the CPU. So "opencv-linear" is only for a Resize'
)


cdef inline bint is_empty_list(cnp.ndarray array) noexcept:
    """What NumPy makes of a list of no detections."""
    return cnp.PyArray_NDIM(array) == 1 and cnp.PyArray_DIM(array, 0) == 0


cdef inline Py_ssize_t length_from_end(cnp.ndarray array, int place) noexcept:
    return cnp.PyArray_DIM(array, cnp.PyArray_NDIM(array) - place)


cdef cnp.ndarray read_matrices(object given):
    cdef cnp.ndarray matrices = read_reals(given, "matrices")
    if is_empty_list(matrices):
        return np.empty((0, 2, 3))
    cdef bint fits = 2 <= cnp.PyArray_NDIM(matrices) <= 3
    if not fits or not 2 <= length_from_end(matrices, 2) <= 3 or length_from_end(matrices, 1) != 3:
        raise ValueError(
            f"matrices has shape {(<object>matrices).shape}, but must be (2, 3) or (3, 3), or K of either"
        )
    return matrices


cdef cnp.ndarray read_point_sets(object given, str name):
    cdef cnp.ndarray sets = read_reals(given, name)
    if not 2 <= cnp.PyArray_NDIM(sets) <= 3 or length_from_end(sets, 1) != 2:
        raise ValueError(f"{name} has shape {(<object>sets).shape}, but must be (P, 2) or (K, P, 2), of x, y pairs")
    return sets


cdef inline Py_ssize_t count_sets(cnp.ndarray sets) noexcept:
    return cnp.PyArray_DIM(sets, 0) if cnp.PyArray_NDIM(sets) == 3 else 1


cdef inline const double* set_at(cnp.ndarray sets, Py_ssize_t row) noexcept:
    """A single set serves every row."""
    return <const double*>cnp.PyArray_DATA(sets) + (row if count_sets(sets) > 1 else 0) * 2 * length_from_end(sets, 2)


cdef int check_point_sets(cnp.ndarray points, cnp.ndarray targets, Kind kind) except -1:
    cdef Py_ssize_t count = length_from_end(points, 2), least = 2 + <int>kind
    cdef bint sets_pair_up = count_sets(points) == count_sets(targets) or 1 in (count_sets(points), count_sets(targets))
    if count != length_from_end(targets, 2) or not sets_pair_up:
        raise ValueError(
            f"points has shape {(<object>points).shape} and targets {(<object>targets).shape}, "
            "but each point needs one target"
        )
    if count < least or (kind == PERSPECTIVE and count > least):
        needed = "exactly" if kind == PERSPECTIVE else "at least"
        raise ValueError(f'points has {count} to a set, but kind "{KINDS[<int>kind]}" needs {needed} {least}')
    return 0


cdef bint fit_matrix(Kind kind, const double* point, const double* target, int64_t count, rs_map* matrix) noexcept:
    cdef rs_map inverse
    if kind == PERSPECTIVE:
        return rs_fit_perspective(point, target, count, matrix) and rs_invert(matrix, 3, &inverse)
    if kind == AFFINE:
        return rs_fit_affine(point, target, count, matrix) and rs_invert(matrix, 2, &inverse)
    return rs_fit_similarity(point, target, count, matrix) and rs_invert(matrix, 2, &inverse)


cdef str abridged(object points):
    """A mesh has hundreds."""
    if len(points) <= 8:
        return str(points.tolist())
    return f"[{', '.join(map(str, points[:4].tolist()))}, ... {len(points) - 4} more]"


cdef str describe_points(cnp.ndarray points, cnp.ndarray targets, Py_ssize_t row):
    return " and ".join([
        f"{name} {abridged(sets)}" if sets.ndim == 2 else f"{name}[{row}] {abridged(sets[row % len(sets)])}"
        for name, sets in (("points", <object>points), ("targets", <object>targets))
    ])


cdef bint crosses_horizon(const rs_map* matrix, const double* point) noexcept:
    """Whether the denominator of a perspective matrix has both signs among its four points."""
    cdef const double* row = <const double*>matrix + 6
    cdef int positive = 0
    for i in range(4):
        positive += row[0] * point[2 * i] + row[1] * point[2 * i + 1] + row[2] > 0
    return 0 < positive < 4


cdef int refuse_points(cnp.ndarray points, cnp.ndarray targets, Py_ssize_t row, Kind kind) except -1:
    rule = (
        "they must not all coincide, nor mirror each other",
        "they must not lie on one line",
        "no three may lie on one line",
    )[<int>kind]
    shown = describe_points(points, targets, row)
    raise ValueError(f"{shown} fix no {KINDS[<int>kind]} matrix: all must be finite, and {rule}")


cdef cnp.ndarray fit_matrices(cnp.ndarray points, cnp.ndarray targets, Kind kind):
    cdef rs_map matrix
    cdef int rows = 3 if kind == PERSPECTIVE else 2
    cdef bint single = cnp.PyArray_NDIM(points) == cnp.PyArray_NDIM(targets) == 2
    cdef cnp.npy_intp shape[3]
    shape[0], shape[1], shape[2] = count_sets(targets if count_sets(points) == 1 else points), rows, 3
    cdef cnp.ndarray matrices = cnp.PyArray_EMPTY(3 - single, &shape[single], cnp.NPY_DOUBLE, 0)
    cdef rs_fpmode mode = rs_fpmode_enter()
    try:
        for row in range(shape[0]):
            if not fit_matrix(kind, set_at(points, row), set_at(targets, row), length_from_end(points, 2), &matrix):
                refuse_points(points, targets, row, kind)
            if kind == PERSPECTIVE and crosses_horizon(&matrix, set_at(points, row)):
                raise ValueError(
                    f"{describe_points(points, targets, row)} go round their corners in different orders, or one shape "
                    "is not convex, so the crop would have the horizon in it; list both as top left, top right, "
                    "bottom right, bottom left"
                )
            memcpy(<double*>cnp.PyArray_DATA(matrices) + row * rows * 3, &matrix, rows * 3 * sizeof(double))
    finally:
        rs_fpmode_leave(mode)
    return matrices


cdef str fault_of_matrix(const rs_map* matrix, int rows, const int64_t* size, rs_map* inverse):
    if not rs_is_finite_map(matrix, rows):
        return "its entries must be finite"
    if not rs_invert(matrix, rows, inverse):
        return "it is singular, and so has no way back from the result to the source"
    if rows == 2 and rs_reaches_too_far(inverse, size):
        return f"the result would reach past {RS_FARTHEST_POSITION} pixels from the source's corner"
    return None


cdef bytes invert_matrices(bytes entries, int rows, bint single, const int64_t* size):
    cdef rs_map matrix
    cdef Py_ssize_t each = rows * 3 * sizeof(double), count = len(entries) // each
    cdef bytes inverses = PyBytes_FromStringAndSize(NULL, count * sizeof(rs_map))
    cdef rs_fpmode mode = rs_fpmode_enter()
    try:
        for row in range(count):
            memcpy(&matrix, <const char*>entries + row * each, each)
            fault = fault_of_matrix(&matrix, rows, size, <rs_map*><char*>inverses + row)
            if fault is not None:
                shown = np.frombuffer(entries).reshape(-1, rows, 3)[row].tolist()
                raise ValueError(f"matrices{'' if single else [row]} is {shown}, but {fault}")
    finally:
        rs_fpmode_leave(mode)
    return inverses


@cython.no_gc
cdef class Warp:
    """Warp(matrices, size, method, *, border='fill')
--

"""

    def __init__(self, matrices, size, method, *, border="fill"):
        cdef int64_t canvas[2]
        cdef cnp.ndarray given = read_matrices(matrices)
        cdef bytes entries = cnp.PyArray_BYTES(given)[:cnp.PyArray_NBYTES(given)]
        cdef int rows = <int>length_from_end(given, 2)
        cdef bint single = cnp.PyArray_NDIM(given) == 2
        read_size(size, "size", canvas)
        cdef bint cubic = read_choice(method, WARP_METHODS, "method", WHY_OPENCV_4)
        cdef bint repeats_edge = read_choice(border, BORDERS, "border", "")
        cdef bytes inverses = invert_matrices(entries, rows, single, canvas)
        with cython.critical_section(self):
            if self.entries is not None:
                refuse_change(self)
            self.inverses, self.count, self.canvas = inverses, count_sets(given), canvas
            self.rows, self.single, self.cubic, self.repeats_edge = rows, single, cubic, repeats_edge
            self.entries = entries

    @classmethod
    def from_points(cls, points, targets, size, method, *, kind, border="fill"):
        """The warp that takes `points` of the source, (P, 2) or (K, P, 2), to `targets` in the result.

        `kind` is "similarity" or "affine", by least squares; or "perspective", for four points.
        """
        cdef Kind fit = <Kind>read_choice(kind, KINDS, "kind", "")
        cdef cnp.ndarray given = read_reals(points, "points"), wanted = read_reals(targets, "targets")
        _owners = hold(given), hold(wanted)
        if is_empty_list(given) and is_empty_list(wanted):
            wanted = np.empty((0, 4, 2))  # which every kind takes
        cdef cnp.ndarray target_sets = read_point_sets(wanted, "targets")
        if is_empty_list(given):
            given = np.empty((0, length_from_end(target_sets, 2), 2))
        cdef cnp.ndarray point_sets = read_point_sets(given, "points")
        check_point_sets(point_sets, target_sets, fit)
        return cls(fit_matrices(point_sets, target_sets, fit), size, method, border=border)

    @property
    def matrices(self):
        """From the source to the result, as a read-only float64 array of the shape that was given."""
        batch = np.frombuffer(as_warp(self).entries).reshape(self.count, self.rows, 3)
        return batch[0] if self.single else batch

    @property
    def size(self):
        """The result's (height, width)."""
        return as_warp(self).canvas[0], self.canvas[1]

    @property
    def method(self):
        """The library and filter whose bytes it gives."""
        return WARP_METHODS[<int>as_warp(self).cubic]

    @property
    def border(self):
        """What lies outside the source: "fill", or its nearest "edge"."""
        return BORDERS[<int>as_warp(self).repeats_edge]

    def to_source(self, points):
        """Maps x, y pairs from the result back into the source, as a new float32 array. They are not clipped.

        `points` has shape (K, ..., 2) for K matrices, and (..., 2) for one.
        """
        cdef bytes inverses = as_warp(self).inverses
        cdef const rs_map* inverse = <const rs_map*><const char*>inverses
        cdef cnp.ndarray given = read_reals(points, "points")
        if is_empty_list(given):
            given = np.empty((0, 2))
        cdef int ndim = cnp.PyArray_NDIM(given)
        cdef bint has_pairs = ndim > (not self.single) and length_from_end(given, 1) == 2
        if not has_pairs or not (self.single or cnp.PyArray_DIM(given, 0) == self.count):
            wanted = "(..., 2)" if self.single else f"({self.count}, ..., 2), with a row for each matrix"
            raise ValueError(
                f"points has shape {(<object>given).shape}, but must be {wanted}; slice out the x, y pairs"
            )
        cdef cnp.ndarray mapped = cnp.PyArray_EMPTY(ndim, cnp.PyArray_DIMS(given), cnp.NPY_FLOAT, 0)
        cdef const double* point = <const double*>cnp.PyArray_DATA(given)
        cdef Py_ssize_t pairs = cnp.PyArray_SIZE(given) // 2, each = pairs // max(self.count, 1)
        cdef rs_fpmode mode = rs_fpmode_enter()
        for i in range(pairs):
            rs_map_point(inverse + i // each, self.rows, point + 2 * i, <float*>cnp.PyArray_DATA(mapped) + 2 * i)
        rs_fpmode_leave(mode)
        return mapped


cdef Warp as_warp(object warp):
    if not isinstance(warp, Warp):
        raise TypeError(
            f'warp must be a Warp, such as Warp(matrix, (112, 112), "opencv4-linear"), not {type(warp).__name__}'
        )
    if (<Warp>warp).entries is None:
        refuse_uninitialised(warp)
    return <Warp>warp

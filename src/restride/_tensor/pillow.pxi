# Pillow's images as sources, without the slow copy that NumPy gets. Pillow itself is not imported.
# It uses only the imports of tensor.pyx.

# The start of the Arrow C data interface's struct, whose layout is fixed.
cdef struct ArrowArray:
    int64_t length, null_count, offset, n_buffers, n_children
    void** buffers
    ArrowArray** children

# The modes whose memory holds what np.asarray gives: their dtype, the bytes of a pixel, and its channels, of which
# there are 0 if the array has no such axis.
cdef dict PILLOW_MODES = {
    "RGB": ("u1", 4, 3), "YCbCr": ("u1", 4, 3), "HSV": ("u1", 4, 3), "I": ("i4", 4, 0), "F": ("f4", 4, 0),
    "RGBA": ("u1", 4, 4), "RGBX": ("u1", 4, 4), "CMYK": ("u1", 4, 4), "L": ("u1", 1, 0), "P": ("u1", 1, 0),
}
# An image of these may lie in someone else's buffer.
cdef tuple MAPPED_MODES = ("RGBA", "RGBX", "CMYK", "L", "P")
cdef object MODULES = sys.modules


cdef object pillow_of(object source):
    """The module PIL.Image, if `source` is an image of it; else None."""
    module = MODULES.get("PIL.Image")
    return module if module is not None and isinstance(source, getattr(module, "Image", ())) else None


cdef bint can_export(object pillow, object image) except -1:
    """Pillow 11.2, the first that exports, never frees an image that it has exported.

    Before 13, Pillow ignores the padding of rows, and crashes if an image lies in someone else's buffer. There
    `readonly` is no proof, since programs clear it in order to draw.
    """
    if not hasattr(image, "__arrow_c_array__") or pillow.__version__.startswith("11.2."):
        return False
    if not pillow.__version__.startswith(("11.", "12.")):
        return True
    return not image.readonly and image.mode not in MAPPED_MODES and pillow.core.get_alignment() == 1


cdef object share_pixels(object image, View* view):
    """Gives what holds the image's own memory; or None, as for one of more than 16 MB, which lies in several blocks."""
    try:
        capsule = image.__arrow_c_array__()[1]
    except ValueError:
        return None
    cdef ArrowArray* pixels = <ArrowArray*>PyCapsule_GetPointer(capsule, "arrow_array")
    if pixels.length != view.shape[0] * view.shape[1] or pixels.offset:
        return None
    view.data = <char*>(pixels.children[0] if pixels.n_children else pixels).buffers[1]
    return capsule


cdef object copy_pixels(object pillow, object image, View* view):
    """Has Pillow paste its rows, as they are, into an image that lies in new memory. Gives that memory."""
    mode = "L" if view.strides[1] == 1 else "RGBX"
    memory = np.empty(view.shape[0] * view.strides[0], np.uint8)
    width, height = image.size
    # Image.paste would first copy the target, since it takes borrowed memory for read-only.
    pillow.frombuffer(mode, (width, height), memory, "raw", mode, 0, 1).im.paste(image.im, (0, 0, width, height))
    view.data = cnp.PyArray_BYTES(memory)
    return memory


cdef object open_pillow(object pillow, object image, View* view):
    """As open_source; or None for an image that only NumPy's way serves."""
    image.load()
    known = PILLOW_MODES.get(image.mode)
    if known is None or 0 in image.size or (image.im.mode, image.im.size) != (image.mode, image.size):
        return None
    element_of(np.dtype(known[0]), &view.element, "src")
    view.shape[1], view.shape[0] = image.size
    view.strides[1], view.shape[2], view.strides[2] = known[1], known[2], 1
    view.strides[0] = view.shape[1] * view.strides[1]
    view.ndim, view.block_axis = 3 if view.shape[2] else 2, -1
    owner = share_pixels(image, view) if can_export(pillow, image) else None
    return copy_pixels(pillow, image, view) if owner is None else owner


cdef ImageMode mode_of(object source) except? PLAIN:
    if cnp.PyArray_Check(source) or pillow_of(source) is None:
        return PLAIN
    mode = source.mode
    if mode == "1":
        return BILEVEL
    if mode in ("YCbCr", "HSV", "LAB", "CMYK"):
        return OTHER_COLOURS
    return PALETTE if mode in ("P", "PA") else STRAIGHT_ALPHA if mode in ("RGBA", "LA") else PLAIN

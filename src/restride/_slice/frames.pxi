# `copy` from one Yuv to another. It uses only the imports of slicing.pyx.


cdef int check_same_samples(Yuv src, Yuv out) except -1:
    cdef const rs_yuv* a = &src.yuv
    cdef const rs_yuv* b = &out.yuv
    if a.length[0] != b.length[0] or a.length[1] != b.length[1]:
        raise ValueError(f"out has shape {out.shape}, but src has shape {src.shape}; use convert to resize")
    for side in range(2):
        if a.shift[side] != b.shift[side] and a.length[side] > 1:
            raise ValueError(f"out is {out!r}, but src is {src!r}; use convert to change the subsampling")
    if a.standard != b.standard or a.matrix.black != b.matrix.black:
        raise ValueError(
            f'out has matrix="{out.matrix}" and full_range={out.full_range}, but src has "{src.matrix}" and '
            f"{src.full_range}; use convert to change the colours' encoding"
        )
    if a.interlaced_chroma[0] != b.interlaced_chroma[0]:
        raise ValueError("only one of src and out is interlaced, so their rows share chroma differently; use convert")
    return 0


cdef object copy_frame(object src, Yuv out):
    if not isinstance(src, Yuv):
        raise TypeError("out is a Yuv, so src must be one too; to encode RGB values, use convert")
    _owner, _out_owner = open_samples(<Yuv>src, "src"), open_samples_to_write(out, "out")
    check_same_samples(<Yuv>src, out)
    cdef rs_yuv samples = (<Yuv>src).yuv
    if samples.length[0] and samples.length[1]:
        _duplicates = keep_frames_apart(&samples, &out.yuv)
        run_repacking(&samples, &out.yuv)
    return out

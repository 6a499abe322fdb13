"""Gray and the encoding on all 2^24 colours, against OpenCV, Pillow and the standards; and PyAV's frames as `out`."""

import io
from itertools import product

import av
import av.filter
import cv2
import numpy as np
import pytest
from PIL import Image
from support import colour_oracle
from support.memory import assert_same

import restride as rs
from restride._engine import engine

RGB = np.random.default_rng(0).integers(0, 256, (48, 70, 3), np.uint8)


def on_each_isa(call):
    before = rs.isa()
    try:
        for name in engine.supported_isas():
            engine.use_isa(name)
            yield call()
    finally:
        engine.use_isa(before)


@pytest.mark.parametrize("method", colour_oracle.GRAYS)
def test_gray_of_every_colour(method):
    rgb = np.ascontiguousarray(colour_oracle.all_colours())
    theirs = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY) if method == "opencv" else Image.fromarray(rgb).convert("L")
    for gray in on_each_isa(lambda: rs.convert(rgb, "HWC->HW", gray=method)):
        assert_same(gray, theirs)


@pytest.mark.parametrize(("matrix", "full_range"), list(product(colour_oracle.KR_KB, (False, True))))
def test_the_encoding_of_every_colour(matrix, full_range):
    rgb, colour = colour_oracle.all_colours(), {"matrix": matrix, "full_range": full_range}

    def encode():
        planes = np.empty((3, *rgb.shape[:2]), np.uint8)
        rs.convert(rgb, out=rs.Yuv.from_planes(*planes, **colour))
        return planes

    planes, *others = on_each_isa(encode)
    assert all(np.array_equal(planes, other) for other in others)
    # The real values are linear, so those of the first row and the first column give all. Red runs along a row.
    along_row, along_column = (colour_oracle.real_samples(part, (1, 1), **colour) for part in (rgb[:1], rgb[:, :1]))
    for plane, row, column in zip(planes, along_row, along_column):
        errors = plane - np.float32(row - row[0, 0])
        assert np.abs([errors.min(1) - column[:, 0], errors.max(1) - column[:, 0]]).max() <= colour_oracle.TOLERANCE


def test_a_pillow_image_is_read_as_pillow_reads_it():
    image = Image.fromarray(RGB)
    gray = rs.convert(image, "HWC->HW", gray="pillow", resize=rs.Resize((20, 30), "pillow-bicubic"))
    assert_same(gray, image.convert("L").resize((30, 20), Image.BICUBIC))


@pytest.mark.parametrize("mode", ["YCbCr", "HSV", "LAB", "CMYK"])
def test_other_colours_are_not_taken_for_rgb(mode):
    to_gray, image = rs.Converter("HWC", gray="pillow"), Image.new(mode, (70, 48))
    to_gray(Image.fromarray(RGB))
    with pytest.raises(ValueError, match="not red, green and blue"):
        to_gray(image)
    with pytest.raises(ValueError, match="not red, green and blue"):
        rs.convert(image, out=rs.Yuv.from_av(av.VideoFrame(70, 48, "nv12")))


@pytest.mark.parametrize(
    ("format", "shared"),
    [("yuv420p", (2, 2)), ("nv21", (2, 2)), ("yvyu422", (1, 2)), ("nv24", (1, 1)), ("yuvj440p", (2, 1))],
)
def test_pyav_frames_are_written_in_their_own_colours(format, shared):
    frame = av.VideoFrame(70, 48, format)
    frame.colorspace = 1
    rs.convert(RGB, out=rs.Yuv.from_av(frame))
    for plane, samples in zip(rs.Yuv.from_av(frame).planes, colour_oracle.samples(RGB, shared, "bt709", "j" in format)):
        assert_same(plane, samples)


@pytest.mark.parametrize("format", ["yuv420p", "yuyv422"])
def test_a_frame_whose_pixels_have_moved_is_not_written(format):
    frame = av.VideoFrame(70, 48, format)
    out, graph = rs.Yuv.from_av(frame), av.filter.Graph()
    graph.link_nodes(graph.add_buffer(template=frame, time_base=1), graph.add("buffersink")).configure()
    graph.push(frame)  # which shares the pixels, so that make_writable() moves them
    frame.make_writable()
    with pytest.raises(ValueError, match="have moved"):
        rs.convert(RGB, out=out)
    with pytest.raises(ValueError, match="have moved"):
        rs.copy(rs.Yuv.from_av(frame), out=out[:])


def test_the_planes_of_a_frame_that_may_move_are_read_only_copies():
    assert not any(plane.flags.writeable for plane in rs.Yuv.from_av(av.VideoFrame(70, 48, "yuyv422")).planes)


def decoded(**options):
    """The frame of a clip that is encoded with these options."""
    file = io.BytesIO()
    with av.open(file, "w", "mp4") as container:
        stream = container.add_stream("libx264", rate=1, height=48, width=70, options=options)
        container.mux([*stream.encode(av.VideoFrame.from_ndarray(RGB, "rgb24")), *stream.encode()])
    with av.open(io.BytesIO(file.getvalue())) as container:
        return next(container.decode(video=0))


def test_interlaced_frames():
    frame, other = (rs.Yuv.from_av(decoded(flags="+ildct", crf=crf), writable=True) for crf in ("1", "50"))
    progressive = rs.Yuv.from_av(av.VideoFrame(70, 48, "nv12"))
    with pytest.raises(ValueError, match="only progressive"):
        rs.convert(RGB, out=frame)
    with pytest.raises(ValueError, match="only one of src and out is interlaced"):
        rs.copy(frame, out=progressive)
    with pytest.raises(ValueError, match="only some rows"):
        rs.copy(frame[2:], out=other[2:])
    with pytest.raises(ValueError, match="only some rows"):
        _ = frame[2:].planes
    assert_same(rs.convert(rs.copy(frame, out=other)), rs.convert(frame))
    resize = rs.Resize((48, 70), "fast-linear")
    for plane, samples in zip(
        rs.convert(frame, resize=resize, out=progressive).planes, colour_oracle.samples(rs.convert(frame))
    ):
        assert_same(plane, samples)

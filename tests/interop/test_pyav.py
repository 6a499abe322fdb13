"""`Yuv.from_av`, on clips that PyAV encodes and decodes, and on every format that it has."""

import gc
import io
import sys
from types import SimpleNamespace

import av
import av.filter
import numpy as np
import pytest
from av.video.format import names as ALL_FORMATS
from PIL import ExifTags, Image, ImageOps
from support import oracle
from support.memory import assert_same

import restride as rs

BT709, BT2020, LIMITED, FULL = 1, 9, 1, 2  # FFmpeg's numbers


def picture(height, width):
    """Smooth and colourful, so that it is the matrix and the range that show, and not how chroma is enlarged."""
    y, x = np.ogrid[:height, :width]
    waves = [np.sin(x / 90 + k * 2) * np.cos(y / 70 + k) for k in range(3)]
    return np.uint8(128 + 110 * np.stack(waves, -1))


def in_format(rgb, format, **colour):
    return av.VideoFrame.from_ndarray(rgb, "rgb24").reformat(format=format, **colour)


def through_codec(rgb, codec, format, colorspace, color_range):
    file = io.BytesIO()
    with av.open(file, "w", "matroska") as container:
        stream = container.add_stream(codec, rate=1, height=len(rgb), width=rgb.shape[1], options={"crf": "4"})
        stream.pix_fmt = format
        stream.codec_context.colorspace, stream.codec_context.color_range = colorspace, color_range
        stream.codec_context.qmax = 2 if codec == "mjpeg" else stream.codec_context.qmax
        container.mux(stream.encode(in_format(rgb, format, dst_colorspace=colorspace, dst_color_range=color_range)))
        container.mux(stream.encode())
    with av.open(io.BytesIO(file.getvalue())) as container:
        return next(container.decode(video=0))


def levels_off(frame, rgb):
    return np.abs(rs.convert(frame, dtype="int16") - rgb).mean()


@pytest.mark.parametrize("width", [300, 852])
@pytest.mark.parametrize(
    ("codec", "format", "colorspace", "color_range"),
    [
        ("libx264", "yuv420p", BT709, LIMITED),
        ("libx264", "yuv420p", 5, FULL),
        ("libx264", "yuv420p10le", BT709, LIMITED),
        ("libx264", "yuv420p10le", BT2020, LIMITED),
        ("libx264", "yuv422p10le", BT709, FULL),
        ("libx264", "yuv444p", 6, LIMITED),
        ("mjpeg", "yuvj422p", 5, FULL),
        ("ffv1", "yuv440p", BT709, LIMITED),
        ("ffv1", "yuv444p12le", BT2020, FULL),
    ],
)
def test_a_clip_comes_back(codec, format, colorspace, color_range, width):
    rgb = picture(170, width)
    decoded = through_codec(rgb, codec, format, colorspace, color_range)
    frame = rs.Yuv.from_av(decoded)
    assert levels_off(frame, rgb) < 1.2  # a wrong matrix is about 3 off, and a wrong range 6
    assert frame.luma.ctypes.data == decoded.planes[0].buffer_ptr


def is_taken(format):
    try:
        rs.Yuv.from_av(av.VideoFrame(16, 16, format))
    except ValueError:
        return False
    return True


TAKEN = sorted(filter(is_taken, ALL_FORMATS))


def test_the_usual_formats_are_taken():
    usual = ["yuv420p", "yuvj420p", "nv12", "nv21", "yuyv422", "uyvy422", "p010le", "yuv420p9le", "yuv444p16le"]
    assert set(usual) <= set(TAKEN)


@pytest.mark.parametrize("format", TAKEN)
def test_every_format_that_is_taken_is_read_rightly(format):
    rgb = picture(61, 150)
    try:
        frame = in_format(rgb, format)
    except av.FFmpegError:
        pytest.skip("FFmpeg cannot write it")
    assert levels_off(rs.Yuv.from_av(frame), rgb) < 1.2


def test_ten_bits_exactly():
    words = np.random.default_rng(0).integers(0, 1024, (45, 52), np.uint16)
    frame = av.VideoFrame(52, 30, "yuv420p10le")
    planes = words[:30], words[30:, :26], words[30:, 26:]
    for plane, samples in zip(frame.planes, planes):
        np.ndarray(samples.shape, np.uint16, plane, strides=(plane.line_size, 2))[:] = samples
    assert_same(rs.convert(rs.Yuv.from_av(frame)), oracle.decoded(*(oracle.as_bytes(p, 10) for p in planes)))


def test_full_range_is_not_taken_for_limited():
    orange = np.uint8([[120, 120], [120, 120], [90, 180]])
    for format, wanted in (("yuvj420p", [193, 96, 53]), ("yuv420p", [204, 94, 44])):
        assert rs.convert(rs.Yuv.from_av(av.VideoFrame.from_ndarray(orange, format)))[0, 0].tolist() == wanted


def test_rows_that_run_backwards():
    frame, graph = in_format(picture(60, 150), "yuv420p"), av.filter.Graph()
    source = graph.add_buffer(width=150, height=60, format="yuv420p", time_base=1)
    graph.link_nodes(source, graph.add("vflip"), graph.add("buffersink")).configure()
    graph.push(frame)
    flipped = graph.pull()
    assert flipped.planes[0].line_size < 0
    assert_same(rs.convert(rs.Yuv.from_av(flipped)), rs.convert(rs.Yuv.from_av(frame))[::-1])


def test_a_frame_without_pixels_is_refused():
    with pytest.raises(ValueError, match="must be at least 1"):
        rs.Yuv.from_av(av.VideoFrame(0, 0, "yuv420p"))


def test_planes_that_are_too_small_are_refused():
    frame = av.VideoFrame(16, 16, "yuv420p")
    facts = {name: getattr(frame, name) for name in ("planes", "format", "colorspace", "color_range")}
    with pytest.raises(ValueError, match="needs 4000 bytes"):
        rs.Yuv.from_av(SimpleNamespace(**facts, height=16, width=4000))
    with pytest.raises(ValueError, match="needs 17 rows"):
        rs.Yuv.from_av(SimpleNamespace(**facts, height=17, width=16))


def test_it_holds_the_frame():
    rgb = picture(170, 300)
    frame = rs.Yuv.from_av(in_format(rgb, "nv12"))
    gc.collect()
    _reuse = [in_format(~rgb, "nv12") for _ in range(9)]
    assert levels_off(frame, rgb) < 1.2


@pytest.mark.parametrize("format", ["gbrp", "rgb24", "gray", "yuv411p", "yuv420p10be"])
def test_other_formats_are_refused_by_name(format):
    with pytest.raises(ValueError, match=f"format {format},"):
        rs.Yuv.from_av(av.VideoFrame(16, 16, format))


@pytest.mark.parametrize("colorspace", [4, 7])
def test_other_matrices_that_ffmpeg_converts(colorspace):
    rgb = picture(16, 16)
    frame = in_format(rgb, "yuv420p", dst_colorspace=colorspace)
    frame.colorspace = colorspace
    with pytest.raises(ValueError, match=f'colorspace {colorspace}.*to_ndarray\\(format="rgb24"\\)'):
        rs.Yuv.from_av(frame)
    assert levels_off(frame.to_ndarray(format="rgb24"), rgb) < 3


@pytest.mark.parametrize("colorspace", [8, 10, 14])
def test_other_matrices_that_it_does_not(colorspace):
    frame = in_format(picture(16, 16), "yuv420p", dst_colorspace=BT709)
    frame.colorspace = colorspace
    with pytest.raises(ValueError, match=f"colorspace {colorspace}.*set frame.colorspace = 1"):
        rs.Yuv.from_av(frame)
    frame.colorspace = 1
    assert levels_off(rs.Yuv.from_av(frame), picture(16, 16)) < 1.2


# Orientations and fields


def rotated_clip(rgb, degrees, **flips):
    file = io.BytesIO()
    with av.open(file, "w", "mp4") as container:
        stream = container.add_stream("libx264", rate=1, height=len(rgb), width=rgb.shape[1], options={"crf": "4"})
        stream.set_display_rotation(degrees, **flips)
        container.mux([*stream.encode(in_format(rgb, "yuv420p")), *stream.encode()])
    with av.open(io.BytesIO(file.getvalue())) as container:
        return next(container.decode(video=0))


@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
@pytest.mark.parametrize("flip", [None, "hflip", "vflip"])
def test_a_clip_is_shown_as_its_display_matrix_says(degrees, flip):
    """As FFmpeg's -display_rotation and -display_hflip: a counter-clockwise rotation, and then the flip."""
    rgb = picture(120, 200)
    decoded = rotated_clip(rgb, degrees, **{flip: True} if flip else {})
    stored = rs.convert(rs.Yuv.from_av(decoded, upright=False))
    assert levels_off(stored, rgb) < 1.2
    wanted = np.flip(np.rot90(stored, degrees // 90), {None: (), "hflip": 1, "vflip": 0}[flip])
    assert_same(rs.convert(rs.Yuv.from_av(decoded)), wanted)


def test_a_rotated_frame_does_not_give_its_stored_size_for_the_shown_one():
    decoded, letterbox = rotated_clip(picture(32, 64), 90), rs.Resize(64, "linear", fit="pad")
    with pytest.raises(ValueError, match="pass the Yuv"):
        letterbox.place(decoded)
    assert letterbox.place(rs.Yuv.from_av(decoded)) == (16, 0, 48, 64)
    assert letterbox.place(rotated_clip(picture(32, 64), 180)) == (0, 16, 64, 48)


def test_the_advice_for_an_rgb_clip_keeps_it_upright():
    decoded = rotated_clip(picture(32, 64), 90, hflip=True).reformat(format="gbrp")
    with pytest.raises(ValueError, match=r'reformat\(format="yuv444p"\)'):
        rs.Yuv.from_av(decoded)
    assert levels_off(rs.Yuv.from_av(decoded.reformat(format="yuv444p")), np.rot90(picture(32, 64))[:, ::-1]) < 3


def test_another_angle_is_refused():
    decoded = rotated_clip(picture(32, 32), 30)
    with pytest.raises(ValueError, match=r"rotated by 30 degrees.*upright=False"):
        rs.Yuv.from_av(decoded)
    assert levels_off(rs.Yuv.from_av(decoded, upright=False), picture(32, 32)) < 1.2


def interlaced_clip(y, u, v):
    """The planes, through x264 without loss."""
    frame, graph, file = av.VideoFrame(y.shape[1], len(y), "yuv420p"), av.filter.Graph(), io.BytesIO()
    for plane, samples in zip(frame.planes, (y, u, v)):
        np.ndarray(samples.shape, np.uint8, plane, strides=(plane.line_size, 1))[:] = samples
    source = graph.add_buffer(width=frame.width, height=frame.height, format="yuv420p", time_base=1)
    graph.link_nodes(source, graph.add("setfield", "tff"), graph.add("buffersink")).configure()
    graph.push(frame)
    if len(y) % 4:
        return graph.pull()  # no codec takes fields of an odd height
    with av.open(file, "w", "matroska") as container:
        options = {"qp": "0", "flags": "+ildct+ilme"}
        stream = container.add_stream("libx264", rate=1, height=frame.height, width=frame.width, options=options)
        container.mux([*stream.encode(graph.pull()), *stream.encode()])
    with av.open(io.BytesIO(file.getvalue())) as container:
        return next(container.decode(video=0))


def test_one_orange_field_and_one_blue():
    y, u, v = np.uint8([[[120], [41]], [[90], [240]], [[180], [110]]])
    decoded = interlaced_clip(np.tile(y, (32, 64)), np.tile(u, (16, 32)), np.tile(v, (16, 32)))
    assert decoded.interlaced_frame
    assert rs.convert(rs.Yuv.from_av(decoded))[:, 9].tolist() == [[204, 94, 44], [0, 0, 255]] * 32


@pytest.mark.parametrize("height", [2, 6, 7, 160, 162])
def test_each_field_has_its_own_chroma_in_every_view(height, isa):
    rng, rows = np.random.default_rng(0), (height + 1) // 2
    y, u, v = (rng.integers(0, 256, shape, np.uint8) for shape in [(height, 96), (rows, 48), (rows, 48)])
    rgb = np.empty((height, 96, 3), np.uint8)
    for field in range(2):
        own = np.arange(rows)[field::2] if rows > 1 else np.zeros(1, int)
        chroma = own[np.minimum(np.arange(len(y[field::2])) // 2, len(own) - 1)]
        rgb[field::2] = oracle.decoded(y[field::2], u[chroma], v[chroma])
    frame = rs.Yuv.from_av(interlaced_clip(y, u, v))
    warp = rs.Warp([[0.05, 0.03, 3], [-0.3, 0.9, 9]], 40, "opencv4-linear")
    for index in (np.s_[:], np.s_[1:], np.s_[::-1], np.s_[-1:]):
        for turns in range(4):
            view, wanted = frame[index].rot90(turns), np.rot90(rgb[index], turns)
            for options in ({}, {"resize": rs.Resize((31, 45), "opencv-linear")}, {"warp": warp}):
                assert_same(rs.convert(view, "HWC", **options), rs.convert(wanted, "HWC", **options))


# Who owns the pixels


def shared_frame(rgb, format, filter):
    """One whose buffers another frame holds too, so that make_writable() moves it. Both are given."""
    frame, graph = in_format(rgb, format), av.filter.Graph()
    source = graph.add_buffer(width=frame.width, height=frame.height, format=format, time_base=1)
    graph.link_nodes(source, graph.add(filter), graph.add("buffersink")).configure()
    graph.push(frame)
    return graph.pull(), frame


@pytest.mark.parametrize(("format", "filter"), [("yuv420p", "null"), ("yuyv422", "null"), ("yuv420p", "vflip")])
def test_make_writable_leaves_a_yuv_its_own_pixels_or_a_clear_error(format, filter):
    rgb = picture(170, 300)
    decoded, twin = shared_frame(rgb, format, filter)
    frame = rs.Yuv.from_av(decoded)[1:]
    wanted, luma = rs.convert(frame), frame.luma
    wanted_luma, address = luma.copy(), decoded.planes[0].buffer_ptr
    decoded.make_writable()
    assert decoded.planes[0].buffer_ptr != address
    del twin
    gc.collect()
    _reuse = [in_format(~rgb, format) for _ in range(9)]
    assert_same(luma, wanted_luma)
    if (format, filter) == ("yuv420p", "null"):
        assert_same(rs.convert(frame), wanted)
    else:
        with pytest.raises(ValueError, match="call from_av again"):
            rs.convert(frame)
    assert_same(rs.convert(rs.Yuv.from_av(decoded)[1:]), wanted)


@pytest.mark.parametrize("clears_type", [False, True])
def test_a_write_to_a_decoded_frame_does_not_reach_later_frames(clears_type):
    file, black = io.BytesIO(), np.zeros((16, 16, 3), np.uint8)
    with av.open(file, "w", "mp4") as container:
        stream = container.add_stream("libx264", rate=30, height=64, width=64, options={"bf": "0"})
        for _ in range(4):
            container.mux(stream.encode(in_format(np.full((64, 64, 3), 200, np.uint8), "yuv420p")))
        container.mux(stream.encode())
    corners = []
    with av.open(io.BytesIO(file.getvalue())) as container:
        for decoded in container.decode(video=0):
            if clears_type:
                decoded.pict_type = 0  # as a transcoder does, so that the encoder chooses its own
            frame = rs.Yuv.from_av(decoded)
            before = rs.convert(frame)[0, 0, 0]
            assert not frame.luma.flags.writeable
            with pytest.raises(ValueError, match="pass writable=True"):
                rs.convert(black, out=frame[:16, :16])
            rs.convert(black, out=rs.Yuv.from_av(decoded, writable=True)[:16, :16])
            corners.append((before, decoded.to_ndarray(format="rgb24")[0, 0, 0]))
    assert corners == [(200, 0)] * 4


def test_a_forced_key_frame_is_written_without_a_copy():
    frame = av.VideoFrame(16, 16, "yuv420p")
    frame.pict_type, address = 1, frame.planes[0].buffer_ptr
    rs.convert(np.full((16, 16, 3), 255, np.uint8), out=rs.Yuv.from_av(frame, writable=True))
    assert frame.planes[0].buffer_ptr == address
    assert (frame.to_ndarray()[:16] == 235).all()


def test_writable_names_the_release_of_pyav_that_it_needs():
    frame = av.VideoFrame(16, 16, "yuv420p")
    old = SimpleNamespace(**{name: getattr(frame, name) for name in ("planes", "format", "colorspace", "color_range")})
    with pytest.raises(TypeError, match=r"PyAV 12\.3"):
        rs.Yuv.from_av(old, writable=True)


def test_a_read_only_frame_stays_read_only():
    array = np.frombuffer(bytes(24 * 16), np.uint8).reshape(24, 16)
    assert not rs.Yuv.from_av(av.VideoFrame.from_numpy_buffer(array, "yuv420p")).luma.flags.writeable
    assert rs.Yuv.from_av(av.VideoFrame(16, 16, "yuv420p")).luma.flags.writeable


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_photograph_is_upright_and_its_frame_needs_no_garbage_collection(orientation):
    """`make test-interop` also runs this on PyAV 15, whose `side_data` makes a reference cycle."""
    exif, file = Image.Exif(), io.BytesIO()
    exif[ExifTags.Base.Orientation] = orientation
    Image.fromarray(picture(64, 96)).save(file, "JPEG", exif=exif, quality=98, subsampling=0)
    with av.open(io.BytesIO(file.getvalue())) as container:
        decoded = next(container.decode(video=0))
    references = sys.getrefcount(decoded)
    assert levels_off(rs.Yuv.from_av(decoded), np.asarray(ImageOps.exif_transpose(Image.open(file)))) < 1
    assert sys.getrefcount(decoded) == references

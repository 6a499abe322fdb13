"""Pillow's images as sources. `make test-interop` runs this on older releases too."""

import io
import resource
import tracemalloc

import numpy as np
import PIL
import pytest
from PIL import Image
from support.memory import assert_same

import restride as rs

PIXELS = np.random.default_rng(0).integers(0, 256, (30, 41, 3), np.uint8)
VERSION = tuple(map(int, PIL.__version__.split(".")[:2]))
MODES = ["RGB", "RGBA", "RGBX", "CMYK", "YCbCr", "HSV", "L", "LA", "P", "PA", "1", "F", "I"]


@pytest.mark.parametrize("mode", MODES)
def test_an_image_is_a_source_but_no_out(mode):
    image = Image.fromarray(PIXELS).convert("P" if mode == "PA" else "RGB").convert(mode)
    for part in (image, image.crop((1, 2, 2, 9))):
        assert_same(rs.copy(part), np.asarray(part))
    with pytest.raises(TypeError, match="copy"):
        rs.copy(np.asarray(image), out=image)


@pytest.mark.parametrize("mode", ["RGB", "L", "RGBA", "F"])
def test_an_image_in_several_blocks_takes_no_slow_copy(mode, monkeypatch):
    image = Image.fromarray(PIXELS).convert(mode).resize((4100, 4100), Image.NEAREST)
    wanted = np.asarray(image)
    monkeypatch.setattr(image, "tobytes", None)
    assert_same(rs.copy(image), wanted)


@pytest.mark.parametrize(("mode", "since"), [("RGB", (11, 3)), ("F", (11, 3)), ("RGBA", (13, 0)), ("L", (13, 0))])
def test_a_smaller_one_takes_no_copy_at_all(mode, since):
    image = Image.new(mode, (1000, 1000))
    tracemalloc.start()
    rs.strided_slice(image, [0], [1])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (peak < 100_000) == (since <= VERSION)


@pytest.mark.parametrize("readonly", [0, 1])
@pytest.mark.parametrize(("pitch", "direction"), [(0, 1), (60, 1), (0, -1)])
@pytest.mark.parametrize("mode", ["L", "RGBA"])
def test_an_image_in_someone_elses_buffer(mode, pitch, direction, readonly):
    image = Image.frombuffer(mode, (12, 9), PIXELS.tobytes(), "raw", mode, pitch, direction)
    image.readonly = readonly
    assert_same(rs.copy(image), np.asarray(image))


@pytest.mark.skipif(VERSION < (11, 2), reason="has no Arrow")
def test_an_image_in_an_arrow_array():
    assert_same(rs.copy(Image.fromarrow(Image.fromarray(PIXELS), "RGB", (41, 30))), PIXELS)


def test_rows_that_pillow_pads():
    Image.core.set_alignment(64)
    try:
        assert_same(rs.copy(Image.fromarray(PIXELS)), PIXELS)
    finally:
        Image.core.set_alignment(1)


@pytest.mark.parametrize("format", ["JPEG", "PNG", "TIFF", "BMP", "GIF", "PPM"])
@pytest.mark.parametrize("mode", ["RGB", "L"])
def test_a_file_that_is_not_loaded_yet(tmp_path, format, mode):
    Image.fromarray(PIXELS).convert(mode).save(tmp_path / "image", format)
    with Image.open(tmp_path / "image") as image, Image.open(tmp_path / "image") as twin:
        assert_same(rs.copy(image), np.asarray(twin))


def test_exif_orientation_is_not_applied():
    file, exif = io.BytesIO(), Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(PIXELS).save(file, "JPEG", exif=exif)
    assert rs.convert(Image.open(file)).shape == PIXELS.shape


def test_a_closed_image_and_an_empty_one():
    image = Image.fromarray(PIXELS)
    image.close()
    with pytest.raises(ValueError, match="closed"):
        rs.copy(image)
    assert rs.copy(Image.new("RGB", (0, 3))).size == 0


def test_a_call_holds_the_pixels_of_an_image_that_is_closed_meanwhile():
    class Closer:
        def __index__(self):
            image.close()
            self.reuse = [Image.new("RGB", (41, 30)) for _ in range(9)]
            return 0

    image = Image.fromarray(PIXELS)
    assert_same(rs.convert(image, "HWC", pad={"H": (Closer(), 0)}), PIXELS)


@pytest.mark.parametrize("method", ["pillow-bilinear", "opencv-area", "linear"])
def test_the_indices_of_a_palette_are_not_blended(method):
    image = Image.frombytes("P", (2, 1), bytes([0, 20]))
    with pytest.raises(ValueError, match=r'convert\("RGB"\).*"pillow-nearest" or "opencv-nearest"'):
        rs.convert(image, "HW", resize=rs.Resize((1, 4), method))
    assert rs.convert(image, "HW", resize=rs.Resize((1, 4), "pillow-nearest")).tolist() == [[0, 0, 20, 20]]


@pytest.mark.parametrize("mode", ["P", "PA"])
def test_the_indices_of_a_palette_are_not_normalized(mode):
    image, unit = Image.fromarray(PIXELS).convert("P").convert(mode), rs.Norm(divide=255)
    converter = rs.Converter(normalize=unit)
    assert_same(converter(np.asarray(image)), np.asarray(image) / np.float32(255))
    with pytest.raises(ValueError, match=r'convert\("RGB"\).*np.asarray'):
        converter(image)
    assert_same(converter(image.convert("RGB")), np.asarray(image.convert("RGB")) / np.float32(255))
    assert_same(rs.convert(image, dtype="int64"), np.int64(image))


@pytest.mark.parametrize("mode", ["RGBA", "LA"])
@pytest.mark.parametrize("pixel", [(0, 0), (3, 7), (38, 29), (40, 29)])
def test_the_colours_under_transparent_pixels_do_not_bleed_in(mode, pixel):
    image = Image.fromarray(PIXELS).convert(mode)
    converter = rs.Converter("HWC->NHWC", resize=rs.Resize((20, 25), "pillow12-bicubic"))
    assert_same(converter(image)[0], np.asarray(image.resize((25, 20), Image.BICUBIC)))
    image.putpixel(pixel, (9,) * (len(mode) - 1) + (254,))
    for call in (lambda: converter(image), lambda: converter([image]), lambda: converter(image, boxes=[0, 0, 41, 30])):
        with pytest.raises(ValueError, match="alpha_composite"):
            call()
    on_white = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    assert_same(converter(on_white)[0], np.asarray(on_white.resize((25, 20), Image.BICUBIC)))
    assert_same(rs.convert(image, "HWC", resize=rs.Resize((30, 41), "pillow-bicubic")), np.asarray(image))


@pytest.mark.parametrize("mode", ["RGBA", "LA"])
def test_nor_does_a_transparent_fill_outside_an_opaque_image(mode):
    image, black = Image.fromarray(PIXELS).convert(mode), (0,) * (len(mode) - 1) + (255,)
    options = {"boxes": [-9, 0, 20, 30], "resize": rs.Resize(7, "pillow12-bilinear")}
    for fill in (None, 114, black[::-1]):
        with pytest.raises(ValueError, match="last value is 255"):
            rs.convert(image, "HWC->NHWC", fill=fill, **options)
    crop = Image.new(mode, (29, 30), black)
    crop.paste(image, (9, 0))
    wanted = np.asarray(crop.resize((7, 7), Image.BILINEAR))
    assert_same(rs.convert(image, "HWC->NHWC", fill=black, **options)[0], wanted)


def test_a_black_and_white_scan_is_not_normalized_to_black():
    scan, unit = Image.fromarray(PIXELS).convert("1"), rs.Norm(divide=255)
    with pytest.raises(ValueError, match=r'convert\("L"\)'):
        rs.convert(scan, normalize=unit)
    assert_same(rs.convert(scan.convert("L"), normalize=unit), rs.convert(scan, dtype="float32"))


def test_a_black_and_white_mask_is_not_all_false():
    mask = Image.fromarray(PIXELS).convert("1")
    with pytest.raises(ValueError, match=r'convert\("L"\)'):
        rs.convert(mask, above=127)
    assert_same(rs.convert(mask.convert("L"), above=127), rs.convert(mask, above=0.5))


def test_images_are_freed():
    def peak_after(images):
        for _ in range(images):
            rs.strided_slice(Image.new("RGB", (1000, 1000), "red"), [0], [1])
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss  # in KiB

    before = peak_after(5)
    assert peak_after(250) - before < 100_000  # all of them would take a gigabyte


def test_an_image_gives_its_size():
    assert rs.Resize(82, "linear", fit="pad").place(Image.fromarray(PIXELS)) == (0, 11, 82, 71)


def test_a_list_of_images_and_arrays():
    image, resize = Image.fromarray(PIXELS), rs.Resize(16, "pillow12-bilinear")
    wanted = [np.asarray(part.resize((16, 16), Image.BILINEAR)) for part in (image, image.crop((0, 0, 35, 30)))]
    assert_same(rs.convert([image, PIXELS[:, :35]], "HWC->NHWC", resize=resize), np.stack(wanted))


def test_a_tensor_copies_an_image_once_and_keeps_that(monkeypatch):
    image, copies = Image.fromarray(PIXELS), []
    tobytes = image.tobytes
    monkeypatch.setattr(image, "tobytes", lambda: copies.append(1) or tobytes())
    tensor = rs.Tensor(image)
    image.close()
    assert copies == [1]
    assert_same(tensor, PIXELS)


def test_big_endian_pixels():
    image = Image.frombytes("I;16B", (2, 1), bytes([1, 2, 0, 255]))
    assert rs.convert(image, dtype="float32").tolist() == [[258, 255]]


def test_a_layer_reads_an_image_anew():
    image, out, layer = Image.new("L", (2, 1), 1), np.zeros((1, 2), np.uint8), rs.StridedSliceLayer()
    layer.configure(image, [], [], [], out)
    image.putpixel((0, 0), 9)
    layer.run()
    assert out.tolist() == [[9, 1]]

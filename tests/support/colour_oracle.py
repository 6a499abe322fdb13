"""`gray=`, and the samples of a frame that is written, in plain NumPy. Images are RGB bytes, channels last."""

import numpy as np

GRAYS = {"opencv": ((9798, 19235, 3735), 15), "pillow": ((19595, 38470, 7471), 16)}  # weights, and their bits
KR_KB = {"bt601": (0.299, 0.114), "bt709": (0.2126, 0.0722), "bt2020": (0.2627, 0.0593)}
TOLERANCE = 0.6  # the most that a written sample may differ from its real value


def gray(rgb, method):
    """gray="opencv" or "pillow". The last axis gets length 1."""
    weights, bits = GRAYS[method]
    return ((rgb @ np.array(weights, np.int32) + (1 << bits - 1)) >> bits).astype(np.uint8)[..., None]


def luma(y, full_range=False, bits=8):
    """gray="luma", of a Y plane. It gets a last axis of length 1. No value lies on a tie."""
    y = np.minimum((y.astype(np.int32) + (1 << bits >> 9)) >> bits - 8, 255)
    return (y if full_range else np.rint((y - 16) * 255 / 219).clip(0, 255)).astype(np.uint8)[..., None]


def _sums_of_four(plane, shared):
    """Where fewer than four pixels share a sample, as at an odd side, each counts more than once."""
    rows, columns = shared
    plane = np.pad(plane, [(0, -plane.shape[0] % rows), (0, -plane.shape[1] % columns)], "edge")
    return sum(plane[i % rows :: rows, k % columns :: columns] for i in range(2) for k in range(2))


def real_samples(rgb, shared=(2, 2), matrix="bt601", full_range=False):
    """The standard's Y, U and V, not rounded or clamped. `shared` is how many rows and columns share chroma."""
    (kr, kb), (r, g, b) = KR_KB[matrix], np.moveaxis(rgb.astype(np.float64), -1, 0)
    black, white, swing = (0, 255, 255) if full_range else (16, 235, 224)
    y = kr * r + (1 - kr - kb) * g + kb * b
    u, v = (128 + _sums_of_four(c - y, shared) / 4 / (2 - 2 * k) * swing / 255 for c, k in ((b, kb), (r, kr)))
    return black + y * (white - black) / 255, u, v


def weights(matrix, full_range):
    """Those of red, green and blue in Y; and of red and blue in U, and in V."""
    kr, kb = KR_KB[matrix]
    whole, half = (2**15, 2**14) if full_range else (2**15 * 219 / 255, 2**14 * 224 / 255)
    red, blue = round(kr * whole), round(kb * whole)
    u, v = (round(-kr / (1 - kb) * half), round(half)), (round(half), round(-kb / (1 - kr) * half))
    return (red, round(whole) - red - blue, blue), u, v


def samples(rgb, shared=(2, 2), matrix="bt601", full_range=False):
    """Y, U and V by the manual's integer formula."""
    (yr, yg, yb), *chroma = weights(matrix, full_range)
    r, g, b = np.moveaxis(rgb, -1, 0).astype(np.int32, order="C")
    y = (0 if full_range else 16) + ((yr * r + yg * g + yb * b + 2**14) >> 15)
    red, blue = _sums_of_four(r - g, shared), _sums_of_four(b - g, shared)
    u, v = (np.minimum(128 + ((wr * red + wb * blue + 2**16) >> 17), 255) for wr, wb in chroma)
    return y.astype(np.uint8), u.astype(np.uint8), v.astype(np.uint8)


def all_colours():
    """An image of 4096 x 4096."""
    return np.arange(1 << 24, dtype="<u4").view(np.uint8).reshape(-1, 4096, 4)[..., :3]

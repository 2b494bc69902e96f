"""Usage: check_device.py LIBRARY

Compares a device's int8 codes with ONNX Runtime's, through shim.cpp built as a shared LIBRARY.
"""

import ctypes
import sys

import numpy as np
from numpy.typing import ArrayLike, NDArray

library = ctypes.CDLL(sys.argv[1])
library.quantize_as_onnx.restype = ctypes.c_char_p
library.quantize_as_onnx.argtypes = [
    np.ctypeslib.ndpointer(np.float32, flags="C"),
    np.ctypeslib.ndpointer(np.int8, flags="C"),
    ctypes.c_size_t,
    ctypes.c_float,
    ctypes.c_int32,
]


def quantize(values: ArrayLike, scale: float, zero_point: int) -> NDArray[np.int8]:
    floats = np.ascontiguousarray(values, dtype=np.float32)
    codes = np.empty(floats.shape, dtype=np.int8)
    if error := library.quantize_as_onnx(floats, codes, floats.size, scale, zero_point):
        raise ValueError(error.decode())
    return codes


if __name__ == "__main__":
    inputs = np.arange(-8, 8) / 4
    device = np.floor(inputs / 0.5 + 0.5)  # Your device goes here. This one rounds ties up.
    print("The device differs at", inputs[device != quantize(inputs, 0.5, 0)].tolist())

"""Usage: to_raw.py FILE TYPE OUTPUT

Writes the array of a .npy or .npz file as raw elements of TYPE, row by row, and prints its shape.
"""

import sys

import numpy as np
from numpy.typing import NDArray


def load(path: str) -> NDArray[np.generic]:
    with open(path, "rb") as file:
        try:
            loaded = np.load(file, allow_pickle=False)
        except Exception as error:
            # NumPy takes every format that it does not know for a pickle.
            cause = "" if "pickle" in str(error) else f" ({error})"
            raise ValueError(
                f"it is no whole .npy or .npz file of numbers{cause}. Save one tensor with "
                "numpy.save; or, if it holds raw elements, name it .f32, .bin or .raw"
            ) from error
        if isinstance(loaded, np.ndarray):
            if file.read(1):
                raise ValueError("it has more bytes than its array takes")
            return loaded
        if len(loaded.files) != 1:
            raise ValueError(f"it must hold one array, but holds {loaded.files[:8]}")
        return np.asarray(loaded[loaded.files[0]])


def convert(array: NDArray[np.generic], name: str) -> NDArray[np.generic]:
    """Floats are rounded to float32. No other value may change."""
    if name not in ("float32", "int8", "uint8", "int16", "uint16", "int32"):
        raise ValueError(f"TYPE is {name}; it must be int8, uint8, int16, uint16 or int32")
    if array.dtype.kind not in "fiu":
        raise ValueError(f"it holds {array.dtype} elements; they must be floats or integers")
    if array.size == 0:
        raise ValueError("its array is empty")
    with np.errstate(all="ignore"):
        converted = array.astype(name)
    lost = np.isinf(converted) != np.isinf(array) if name == "float32" else converted != array
    if lost.any():
        index = lost.argmax()
        raise ValueError(f"it has {array.flat[index]} at index {index}, which is no {name}")
    return converted


def main(path: str, name: str, output: str) -> None:
    try:
        array = convert(load(path), name.lower())
        array.tofile(output)
    except Exception as error:
        sys.exit(f"cannot read {path}: {error}")
    print(*array.shape)


if __name__ == "__main__":
    main(*sys.argv[1:])

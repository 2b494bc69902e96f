# docs/examples/run on users' files, and the example in Python.
source "$(dirname "$0")/../support/program.sh"
mkdir -p clone/docs
cp -r "$here"/../../{cmake,include} clone
cp -r "$here/../../docs/examples" clone/docs
program=clone/docs/examples/run

# A system that has a compiler and the usual commands, but no Python and no apt-get.
mkdir tools
ln -s $(command -v bash c++ as ld dirname mktemp rm mkdir find) tools
printf '#!/bin/sh\nexec c++ "$@" -O0\n' >tools/quick
chmod +x tools/quick
export CXX=$PWD/tools/quick
PATH=$PWD/tools $program >output 2>errors && grep -q '^ggml Q4_K' output && grep -q '^Compiling' errors ||
  fail "it needs more than a compiler: $(cat errors)"
$program 2>errors >output && [[ ! -s errors ]] || fail "it compiled again"
$program tutorial >output 2>errors
touch clone/include/quantmath/version.hpp
$program tutorial >output 2>errors && grep -q '^Compiling' errors || fail "it missed a changed header"

# Only what is missing is installed, after a notice. These stand in for apt-get and sudo.
install=clone/cmake/install-packages
PATH=$PWD/tools $install g++ cmake 2>errors && fail "CMake is not missed"
grep -q 'Please install what Debian calls cmake,' errors || fail "$(cat errors)"
printf '#!/bin/sh\necho "apt-get $*"\n' >tools/apt-get
printf '#!/bin/sh\nexec "$@"\n' >tools/sudo
chmod +x tools/{apt-get,sudo}
ln -s "$(command -v env)" tools
PATH=$PWD/tools $install g++ cmake 2>errors </dev/null
head -n 1 errors | grep -q 'This will run: .*apt-get install cmake$' && grep -q '^apt-get install.*s cmake$' errors ||
  fail "$(cat errors)"

python=/usr/bin/python3 # The one that has Debian's NumPy.
$python - <<END
import numpy as np
weights = np.random.default_rng(1).normal(size=(6, 64)).astype(np.float16).astype(np.float32)
weights.tofile("clean.f32")
for name, array in {
    "single": weights, "double": weights.astype("f8"), "half": weights.astype("f2"),
    "fortran": np.asfortranarray(weights), "big endian": weights.astype(">f4"), "deep": weights.reshape(6, 8, 8),
    "complex": weights + 1j, "void": weights.view("V2"), "objects": np.array([{}]), "none": weights[:0],
    "huge": np.array([1, 1e300]), "nan": np.array([1, np.nan]),
    "values": np.array([[1, 0.5, 2.5]]), "codes": np.array([[1, 0, 2]]), "column": np.array([[1], [0], [2]]),
    "wide": np.array([1, 0, 200]), "sums": np.array([2, 6, -2]), "rescaled": np.array([1.0, 2.0, 0.0]),
}.items():
    np.save(name, array)
np.savez_compressed("one", weights)
np.savez("two", weight=weights, bias=weights[0])
np.savetxt("table.csv", weights, delimiter=",")
END
$program clean.f32 6 >expected
cp single.npy Upper.NPY
for file in {single,double,half,fortran,"big endian",deep}.npy one.npz Upper.NPY; do
  $program "$file" | diff expected - || fail "$file gives another table"
done
prints '^back end .* 2 x 192 values' single.npy 2

head -c 500 single.npy >cut.npy
head -c 500 one.npz >cut.npz
cat single.npy single.npy >twice.npy
cp single.npy named.bin
cp clean.f32 unnamed
for file in table.csv cut.npy cut.npz unnamed objects.npy; do refuses 'no whole .npy or .npz' $file; done
refuses 'more bytes' twice.npy
refuses 'name it .npy' named.bin
refuses "one array, but holds \['weight', 'bias'\]" two.npz
refuses 'holds complex64' complex.npy
refuses 'holds .V2' void.npy
refuses 'is empty' none.npy
refuses '1e+300 at index 1' huge.npy
refuses 'NaN at index 1' nan.npy
refuses 'No such file' missing.npy

prints '^  kOnnx$' explain quantize values.npy codes.npy INT8 1 0
prints '^  kSingleRounding, Precision::Double$' explain requantize sums.npy rescaled.npy int8 0.5 0.5 1 0
refuses '200 at index 2, which is no int8' explain quantize values.npy wide.npy int8 1 0
refuses '0.5 at index 1, which is no int32' explain requantize values.npy codes.npy int8 1 1 1 0
refuses 'has the shape (1 3), but column.npy has (3 1)' explain quantize values.npy column.npy int8 1 0

folder=clone/docs/examples/python
g++ -std=c++17 $WARNINGS -Werror -shared -fPIC -I "$include" $folder/shim.cpp -o libshim.so
[[ $($python $folder/check_device.py ./libshim.so) == 'The device differs at [-1.75, -0.75, 0.25, 1.25]' ]] ||
  fail "the example in Python"
PYTHONPATH=$folder $python -c 'import check_device; check_device.quantize([1], -1, 0)' ./libshim.so 2>errors &&
  fail "a negative scale is taken"
grep -q '^ValueError: .*scale' errors || fail "$(cat errors)"

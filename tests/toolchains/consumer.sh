# Builds a project outside the checkout, taking quantmath in each way.
source "$(dirname "$0")/../support/common.sh"
source_dir=$here/../..

# A repository of the working tree, so that uncommitted changes are tested too.
mkdir repository
cp -r "$source_dir"/{CMakeLists.txt,LICENSE,cmake,include} repository
git -C repository init -q -b main
git -C repository add .
git -C repository -c user.name=test -c user.email=test@example.invalid commit -qm test
cmake -S repository -B package -G Ninja -DQUANTMATH_BUILD_TESTS=OFF \
  -DQUANTMATH_BUILD_BENCHMARKS=OFF
cmake --install package --prefix "$scratch/prefix"

project=$here/consumer
consume() {
  cmake -S "$project" -B "$1" -G Ninja -DHOW="$1" "$2"
  cmake --build "$1"
  ctest --test-dir "$1" --output-on-failure --no-tests=error || fail "wrong result through $1"
  cmake --install "$1" --prefix "$scratch/unwanted"
  [[ ! -e unwanted ]] || fail "$1 installs quantmath with the consumer"
}
consume fetch -DLOCATION="file://$scratch/repository"
CXX=$(command -v clang++-19 || echo c++) consume subdirectory -DLOCATION="$scratch/repository"
# Our own programs still get the headers' warnings.
cp -r repository own
mkdir own/benchmarks
echo '#include <quantmath/version.hpp>' >own/benchmarks/main.cpp
echo 'quantmath_add_program(program main.cpp)' >own/benchmarks/CMakeLists.txt
echo 'inline int Narrowed(double x) { return x; }' >>own/include/quantmath/version.hpp
cmake -S own -B own/build -G Ninja -DQUANTMATH_BUILD_TESTS=OFF -DCMAKE_CXX_FLAGS=-Werror
cmake --build own/build >log && fail "a header's warning is no error in our own program"
grep -q 'version.hpp.*float-conversion' log || fail "$(cat log)"

cmake -DOUTPUT=single/quantmath/quantmath.hpp -P repository/cmake/single_header.cmake
rm -rf repository
consume installed -DCMAKE_PREFIX_PATH="$scratch/prefix"

# One binary takes the best tier on each CPU. Without optimization, the tiers share inline functions.
# dispatch CPU FLAGS OPTION...
dispatch() {
  rm -rf tiers
  cmake -S "$project" -B tiers -G Ninja --toolchain "$source_dir/cmake/toolchains/$1.cmake" \
    -DCMAKE_CXX_FLAGS="$2" -Dquantmath_DIR="$scratch/prefix/share/cmake/quantmath" "${@:3}"
  cmake --build tiers --target dispatch
}
for flags in -O0 "-O2 -flto"; do
  dispatch x86_64 "$flags" -DCMAKE_UNITY_BUILD=$([[ $flags == -O0 ]] && echo OFF || echo ON)
  [[ $(on_cpu Nehalem tiers/dispatch) == 'sse2: 0 2 2 4' && $(on_cpu max tiers/dispatch) == 'avx2: 0 2 2 4' ]] ||
    fail "the wrong tier, or the wrong codes, with $flags"
done
# The same from an archive, whose members lld takes in another order. Clang fuses even at -O0.
dispatch x86_64 -O0 -DCMAKE_CXX_COMPILER=clang++-19 -DCMAKE_EXE_LINKER_FLAGS=-fuse-ld=lld
cmake --build tiers --target engine_user
sum=$(on_cpu Nehalem tiers/engine_user) || fail "a static library with tiers does not run without AVX"
[[ $sum != 0 && $(on_cpu max tiers/engine_user) == "$sum" ]] || fail "the tiers of a static library differ"
if grep -qw avx2 /proc/cpuinfo; then [[ $(fetch/dispatch) == avx2:* ]] || fail "this CPU's AVX2 is not used"; fi
dispatch aarch64 -O0
[[ $(qemu-aarch64 -L /usr/aarch64-linux-gnu tiers/dispatch) == 'neon: 0 2 2 4' ]] || fail "no NEON on AArch64"

export PKG_CONFIG_PATH=$scratch/prefix/share/pkgconfig
for flags in "$(pkg-config --cflags 'quantmath >= 1.1')" "-I single"; do
  g++ -std=c++17 $flags "$project/main.cpp" -o plain
  ./plain || fail "wrong result with $flags"
done
mkdir meson
cp "$project/main.cpp" meson
{ echo "project('engine', 'cpp')" && awk -v fence=meson -f "$here/../usage/blocks.awk" "$source_dir/docs/integration.md"; } >meson/meson.build
meson setup meson/build meson && ninja -C meson/build && meson/build/engine || fail "the manual's line for Meson"

printf '%s\n' "#include \"$here/use_everything.hpp\"" 'int main() { return !UseEverything(1); }' |
  g++ -std=c++17 -Wall -Wextra -Werror -I single -x c++ - -o everything
./everything || fail "wrong results from the single header"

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

cp -r "$here/consumer" project
consume() {
  cmake -S project -B "$1" -G Ninja -DHOW="$1" "$2"
  cmake --build "$1"
  "$1/consumer" || fail "wrong result through $1"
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

export PKG_CONFIG_PATH=$scratch/prefix/share/pkgconfig
for flags in "$(pkg-config --cflags 'quantmath >= 1.1')" "-I single"; do
  g++ -std=c++17 $flags project/main.cpp -o plain
  ./plain || fail "wrong result with $flags"
done
printf '%s\n' "#include \"$here/use_everything.hpp\"" 'int main() { return !UseEverything(1); }' |
  g++ -std=c++17 -Wall -Wextra -Werror -I single -x c++ - -o everything
./everything || fail "wrong results from the single header"

# Builds a project outside the checkout, taking quantmath in each of the three ways.
source_dir=$1
source "$(dirname "$0")/../support/common.sh"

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
consume subdirectory -DLOCATION="$scratch/repository"
rm -rf repository
consume installed -DCMAKE_PREFIX_PATH="$scratch/prefix"

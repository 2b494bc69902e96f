# Sourced by the shell tests: stops at the first failure, and works in a folder that is removed.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
include=${QUANTMATH_TEST_INCLUDE:-$here/../../include}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# Runs an x86-64 program on an emulated CPU model.
on_cpu() {
  qemu-x86_64 -L /usr/x86_64-linux-gnu -cpu "$@"
}

# Sourced by the tests of an example, which is $program.
source "$(dirname "$0")/../support/common.sh"

prints() {
  "$program" "${@:2}" >output || fail "refused: ${*:2}"
  grep -Eq "$1" output || fail "no '$1' in: $(cat output)"
}
refuses() {
  "$program" "${@:2}" >output 2>errors && fail "accepted: ${*:2}"
  grep -q "$1" errors || fail "no '$1' in: $(cat errors)"
}

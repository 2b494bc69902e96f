# Files with and without exceptions, and with a hook, each keep their way in one program.
source "$(dirname "$0")/../support/common.sh"
ulimit -c 0

expect() {
  local status=0
  ./program "$1" >output || status=$?
  [[ $status == "$2" && $(cat output) == "$3" ]] || fail "$1: status $status, '$(cat output)'"
}

message='quantmath: scale is -2; it must be finite and positive'
for compiler in g++ clang++-19; do
  compile="$compiler -std=c++17 -O0 $WARNINGS -Werror -I $include -c $here/error_modes.cpp"
  $compile -o aborting.o -DPART=Aborting -fno-exceptions -fno-rtti
  $compile -o reporting.o -DPART=Reporting -fno-exceptions -DWITH_HOOK
  $compile -o throwing.o -DPART=Throwing
  $compiler aborting.o reporting.o throwing.o -o program
  expect throw 0 "caught $message"
  expect report 134 "$message"
  expect abort 134 ""
done

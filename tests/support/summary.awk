# Sums up CTest's log, in which each test program has printed its back end and the answers that it
# compared (see CountAnswers in report.hpp). `status` is 0 if the build and all tests succeeded.
/^[0-9]+\/[0-9]+ Test: / { ++tests; if ($3 ~ /\.trained_/) trained = 1 }
/^Test Passed\.$/ { ++passed }
/^back end: / { back_end = $3 }
/^answers compared: / { count = $3; sub(/.*[0-9] of /, ""); answers[$0] += count }

END {
  if (back_end) print "Back end: " back_end
  if (status == 0) {
    sort = "sort -f"
    for (runtime in answers) print "Recorded answers matched, " runtime ": " answers[runtime] | sort
    close(sort)
  }
  if (trained) print "Trained models: included"
  else print "Trained models: left out (see docs/test-data.md)"
  failed = tests - passed
  # A build that fails runs no test, and counts as one failure.
  if (status != 0 && failed == 0) failed = 1
  printf "%d passed, %d failed\n", passed, failed
}

# Turns the ```cpp blocks of Markdown files into one program that runs them all.
BEGIN {
  print "#undef NDEBUG\n#include <cassert>\n#include <cmath>\n#include <string>\n#include <thread>\n#include <vector>"
  print "#include <quantmath/quantmath.hpp>\nnamespace qm = quantmath;"
}
/^```cpp$/ { inside = 1; printf "static void Snippet%d() {\n#line %d \"%s\"\n", ++count, FNR + 1, FILENAME; next }
inside && /^```$/ { inside = 0; print "}" }
inside { print }
END {
  print "int main() {"
  for (i = 1; i <= count; ++i) printf "  Snippet%d();\n", i
  printf "  return %d;\n}\n", count == 0
}

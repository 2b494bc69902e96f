// The version of these headers. CMakeLists.txt reads it from here.
#pragma once

#define QUANTMATH_VERSION_MAJOR 1
#define QUANTMATH_VERSION_MINOR 2
#define QUANTMATH_VERSION_PATCH 0

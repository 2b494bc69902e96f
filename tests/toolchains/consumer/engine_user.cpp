#include <cstdio>

#include "engine.hpp"

int main() { std::printf("%d\n", SumOfCodesOnThisCpu(128)); }

// A static library with tiers, whose results must not depend on the CPU.
#pragma once

#include <quantmath/dispatch.hpp>

template <quantmath::Tier>
int SumOfCodes(int pixels);

int SumOfCodesOnThisCpu(int pixels);

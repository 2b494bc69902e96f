#include "engine.hpp"

int SumOfCodesOnThisCpu(int pixels) {
  return quantmath::CallBestTier([=](auto tier) { return SumOfCodes<tier>(pixels); });
}

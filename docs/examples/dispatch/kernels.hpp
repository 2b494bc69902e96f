// The engine's functions that get one copy for each tier.
#pragma once

#include <cstdint>
#include <quantmath/dispatch.hpp>
#include <quantmath/tensor.hpp>

namespace qm = quantmath;

/// Returns the name of the back end that did the work.
template <qm::Tier>
const char* QuantizeInput(qm::Span<const float> values, qm::Span<std::int8_t> codes);

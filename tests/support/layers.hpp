// The keys that the layer files and the trained networks have in common.
#pragma once

#include <quantmath/quantmath.hpp>

#include "support/records.hpp"

namespace qm = quantmath;

inline qm::QuantizationParams ParamsIn(const Record& record, const std::string& tensor) {
  return {record.at(tensor + "_scale").Float(0), record.at(tensor + "_zero_point").Int(0)};
}

template <class Code, class Runtime = qm::TfLite>
qm::Limits ActivationLimitsIn(const Record& record) {
  if (record.count("activation") == 0) return qm::LimitsOf<Code>();
  const std::map<std::string, qm::Activation> activations{
      {"none", qm::Activation::Identity},
      {"relu", qm::Activation::Relu},
      {"relu6", qm::Activation::Relu6},
      {"relu_n1_to_1", qm::Activation::ReluN1To1}};
  return qm::ActivationLimits<Code>(activations.at(record.at("activation").words[0]),
                                    ParamsIn(record, "output"), Runtime{});
}

inline std::vector<qm::FixedPointMultiplier> MultipliersIn(const Record& record,
                                                           qm::Precision precision) {
  std::vector<qm::FixedPointMultiplier> multipliers(record.at("bias").words.size());
  qm::QuantizeMultipliers(ParamsIn(record, "input").scale, record.at("weights_scale").Floats(),
                          ParamsIn(record, "output").scale, multipliers, precision);
  return multipliers;
}

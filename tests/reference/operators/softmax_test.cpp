// TFLite's recorded answers for softmax.
#include "support/common.hpp"
#include "support/layers.hpp"
#include "support/operators.hpp"
#include "support/report.hpp"

namespace ops = qm::ops;

namespace {

template <class In, class Out>
void CheckSoftmax(const Record& test) {
  CAPTURE(test.at("input").text);
  const ops::Softmax<In, Out> softmax(test.at("input_scale").Float(0), test.at("beta").Float(0));
  REQUIRE_SAME(softmax.OutputParams(), ParamsIn(test, "output"));
  std::vector<Out> output(test.at("input").words.size());
  softmax.Apply(test.at("input").Numbers<In>(), output, test.at("depth").Size(0));
  REQUIRE_SAME(output, test.at("output").Numbers<Out>());
}

}  // namespace

TEST_CASE("SOFTMAX") {
  for (const Record& test : ReadRecords("op_softmax_8bit", 63)) {
    CountAnswers("TFLite");
    WithOperatorCode(test.at("input_type").words[0], [&](auto code) {
      using In = decltype(code);
      test.at("output_type").words[0] == "int16" ? CheckSoftmax<In, std::int16_t>(test)
                                                 : CheckSoftmax<In, In>(test);
    });
  }
  for (const Record& test : ReadRecords("op_softmax_int16", 33)) {
    CountAnswers("TFLite");
    CheckSoftmax<std::int16_t, std::int16_t>(test);
  }
}

// What the checkpoint functions refuse, and by what name.
#include "support/formats.hpp"
#include "support/report.hpp"

using Floats = std::vector<float>;

namespace {

/// A GPTQ weight of 8 x 16, in two groups.
struct SmallGptq {
  /// Validate gives the code, Dequantize the text, and no value is written.
  void Refuses(qm::ErrorCode code, const char* text) {
    CAPTURE(text);
    CHECK(qm::checkpoint::Validate(tensors, layout) == code);
    CHECK_REFUSED(text, qm::checkpoint::Dequantize(tensors, values, layout));
    CHECK(values == Floats(128, 7));
  }

  std::int32_t words[16] = {}, zero_words[2] = {}, groups[16] = {};
  float scales[16] = {};
  Floats values = Floats(128, 7);
  qm::checkpoint::Layout layout{qm::checkpoint::Format::Gptq, 8, 16, 4, 8};
  qm::checkpoint::Tensors tensors{{words, 16, qm::DataType::Int32},
                                  {scales, 16, qm::DataType::Float32},
                                  {zero_words, 2, qm::DataType::UInt32},
                                  {groups, 16, qm::DataType::Int32}};
};

template <class Change>
void CheckGptqRefuses(qm::ErrorCode code, const char* text, Change change) {
  SmallGptq weight;
  change(weight);
  weight.Refuses(code, text);
}

}  // namespace

TEST_CASE("A checkpoint's layout gives its sizes, and is checked before its tensors") {
  using qm::ErrorCode;
  using qm::checkpoint::Format;
  using qm::checkpoint::Layout;
  constexpr Layout kGptq{Format::Gptq, 11, 70, 3, 32};
  static_assert(kGptq.CodeBytes() == 308 && kGptq.ScaleCount() == 33 &&
                kGptq.ZeroPointBytes() == 24);
  constexpr Layout kNf4{Format::Bitsandbytes, 3, 43, 4, 64};
  static_assert(kNf4.CodeBytes() == 65 && kNf4.ScaleCount() == 3 && kNf4.ZeroPointBytes() == 0);
  static_assert(Layout{Format::Float8, 9, 9, 8, SIZE_MAX, SIZE_MAX}.ScaleCount() == 1);
  static_assert(Layout{Format::Awq, 0, 9, 4, 1}.CodeBytes() == 0);
  CHECK_REFUSED("must not overflow", Layout{Format::Mlx, SIZE_MAX / 4, 1, 2, 1}.CodeBytes());

  CheckGptqRefuses(ErrorCode::BadType, "format is 8",
                   [](SmallGptq& w) { w.layout.format = static_cast<Format>(8); });
  CheckGptqRefuses(ErrorCode::BadType, "bits is 5; for Gptq it must be 2, 3, 4 or 8",
                   [](SmallGptq& w) { w.layout.bits = 5; });
  CheckGptqRefuses(ErrorCode::BadBlockSize, "group_size is 0",
                   [](SmallGptq& w) { w.layout.group_size = 0; });
  CheckGptqRefuses(ErrorCode::BadBlockSize, "group_rows is 0",
                   [](SmallGptq& w) { w.layout.group_rows = 0; });
  CheckGptqRefuses(ErrorCode::BadBlockSize, "group_rows is 2; for Gptq",
                   [](SmallGptq& w) { w.layout.group_rows = 2; });
  CheckGptqRefuses(ErrorCode::BadShape, "rows is -1",
                   [](SmallGptq& w) { w.layout.rows = SIZE_MAX; });
  CheckGptqRefuses(ErrorCode::BadShape, "must not overflow",
                   [](SmallGptq& w) { w.layout.rows = SIZE_MAX / 16 + 9; });
}

TEST_CASE("A checkpoint's bad tensor is refused by its name") {
  using qm::DataType;
  using qm::ErrorCode;
  CheckGptqRefuses(ErrorCode::SizeMismatch,
                   "codes has 16 elements of QAsymmU8; this layout of Gptq needs 64 bytes",
                   [](SmallGptq& w) { w.tensors.codes = {w.words, 16, DataType::QAsymmU8}; });
  CheckGptqRefuses(ErrorCode::BadType, "codes has type Float32",
                   [](SmallGptq& w) { w.tensors.codes = w.tensors.scales; });
  CheckGptqRefuses(ErrorCode::BadType, "scales has type Int32",
                   [](SmallGptq& w) { w.tensors.scales = w.tensors.codes; });
  CheckGptqRefuses(ErrorCode::SizeMismatch, "zero_points is empty",
                   [](SmallGptq& w) { w.tensors.zero_points = {}; });
  CheckGptqRefuses(ErrorCode::SizeMismatch,
                   "offsets has size 16; for this layout of Gptq it must be empty",
                   [](SmallGptq& w) { w.tensors.offsets = w.tensors.scales; });
  CheckGptqRefuses(ErrorCode::NullArray, "scales is a null pointer",
                   [](SmallGptq& w) { w.tensors.scales = {nullptr, 16, DataType::Float16}; });
  CheckGptqRefuses(ErrorCode::BadCode, "groups[11] is 2; it must be in [0, 1]",
                   [](SmallGptq& w) { w.groups[11] = 2; });
  CheckGptqRefuses(ErrorCode::BadCode, "groups[0] is -1", [](SmallGptq& w) { w.groups[0] = -1; });
  CheckGptqRefuses(ErrorCode::BadScale, "tensor_scale is 0", [](SmallGptq& w) {
    w.layout.format = qm::checkpoint::Format::CompressedNvfp4;
    w.tensors = {
        w.tensors.codes, w.tensors.scales, {}, {}, {}, {}, {w.scales, 1, DataType::Float32}};
  });

  SmallGptq w;
  w.tensors.levels = {nullptr, 0, DataType::Boolean};  // An empty member's type is no matter.
  CHECK(qm::checkpoint::Validate(w.tensors, w.layout) == ErrorCode::Ok);
  CHECK_REFUSED("values has size 17; it must be whole rows of 16",
                qm::checkpoint::Dequantize(w.tensors, Floats(17), w.layout));
  CHECK_REFUSED("first_row is 1 and values has 8 rows",
                qm::checkpoint::Dequantize(w.tensors, w.values, w.layout, 1));
  CHECK_REFUSED("first_row is -1", qm::checkpoint::Dequantize(w.tensors, Floats(16), w.layout, -1));
  CHECK_REFUSED("values and scales overlap",
                qm::checkpoint::Dequantize(w.tensors, w.scales, w.layout));
  qm::checkpoint::Dequantize(w.tensors, Floats(), w.layout, 8);
  CHECK(w.values == Floats(128, 7));
}

TEST_CASE("Unpack and Pack refuse what they cannot hold, before any write") {
  namespace checkpoint = qm::checkpoint;
  SmallGptq w;
  Bytes codes(128, 7);
  Bytes zero_points(16, 7);
  Bytes words(64, 7);
  Bytes zero_words(8, 7);
  const checkpoint::Layout mlx{checkpoint::Format::Mlx, 8, 16, 4, 8};
  CHECK_REFUSED(
      "format is Bitsandbytes",
      checkpoint::Unpack(w.tensors, codes, {}, {checkpoint::Format::Bitsandbytes, 8, 16, 4, 8}));
  CHECK_REFUSED("codes has size 16; it must have size 128",
                checkpoint::Unpack(w.tensors, zero_points, {}, w.layout));
  CHECK_REFUSED("since Mlx has none", checkpoint::Unpack(w.tensors, codes, zero_points, mlx));
  CHECK_REFUSED("zero_points is empty",
                checkpoint::Unpack({w.tensors.codes}, codes, zero_points, w.layout));
  CHECK_REFUSED("overlap",
                checkpoint::Unpack(w.tensors, codes, qm::Span(codes.data(), 16), w.layout));
  CHECK_REFUSED("overlap", checkpoint::Unpack({{codes.data(), 64, qm::DataType::QAsymmU8}}, codes,
                                              {}, w.layout));
  CHECK_REFUSED("code_bytes has size 8; it must have size 64",
                checkpoint::Pack(codes, {}, zero_words, {}, w.layout));
  CHECK_REFUSED("zero_point_bytes has size 8; it must have size 0",
                checkpoint::Pack(codes, {}, words, zero_words, w.layout));
  CHECK_REFUSED("zero_point_bytes has size 0; it must have size 8",
                checkpoint::Pack(codes, zero_points, words, {}, w.layout));
  CHECK_REFUSED("codes and code_bytes overlap",
                checkpoint::Pack(codes, {}, qm::Span(codes.data(), 64), {}, w.layout));
  CHECK_REFUSED("codes[0] is 16; it must be in [0, 15]",
                checkpoint::Pack(Bytes(128, 16), {}, words, {}, w.layout));
  CHECK_REFUSED("zero_points[0] is 16",
                checkpoint::Pack(codes, Bytes(16, 16), words, zero_words, w.layout));
  CHECK((codes == Bytes(128, 7) && zero_points == Bytes(16, 7) && words == Bytes(64, 7) &&
         zero_words == Bytes(8, 7)));

  // Unpack looks at no other member.
  checkpoint::Unpack({w.tensors.codes, w.tensors.codes, w.tensors.scales}, codes, {}, w.layout);
  CHECK(codes == Bytes(128));
}

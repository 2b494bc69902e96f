// Loading a square weight of each checkpoint format, and MatMulNBits. Scales are Float16.
#include <benchmark/benchmark.h>

#include <cmath>
#include <memory>
#include <vector>

#include "harness.hpp"

namespace {

using qm::DataType;
using qm::checkpoint::Format;

constexpr std::initializer_list<std::size_t> kSquares{64 * kKi, 16 * kMi};

std::size_t SideOf(std::size_t count) { return static_cast<std::size_t>(std::sqrt(count)); }

enum class Groups { None, InOrder, Shuffled };

/// A file's tensors, of random codes.
struct File {
  File(const qm::checkpoint::Layout& layout, Groups order)
      : halves(layout.ScaleCount() + 16, qm::ToFloat16(0.01f)), groups(layout.columns) {
    const Format format = layout.format;
    const bool is_fp8 = format == Format::Float8;
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(Buffers().codes);
    codes.assign(bytes, bytes + layout.CodeBytes());
    for (std::uint8_t& code : codes) code &= is_fp8 ? 0xF7 : 0xFF;  // No NaN.
    for (std::size_t i = 0; i < groups.size(); ++i)
      groups[i] = static_cast<std::int32_t>(
          (order == Groups::Shuffled ? i * 77 % groups.size() : i) / layout.group_size);
    const auto floats = [&](bool is_there, std::size_t count) {
      return qm::AnySpan(halves.data(), is_there ? count : 0, DataType::Float16);
    };
    tensors = {{codes.data(), codes.size(), is_fp8 ? DataType::Float8E4M3 : DataType::QAsymmU8},
               floats(true, layout.ScaleCount()),
               {bytes, layout.ZeroPointBytes(), DataType::QAsymmU8},
               {groups.data(), order == Groups::None ? 0 : groups.size(), DataType::Int32},
               floats(format == Format::Mlx, layout.ScaleCount()),
               floats(format == Format::Bitsandbytes, 16),
               floats(format == Format::CompressedNvfp4, 1)};
  }

  std::vector<std::uint8_t> codes;
  std::vector<qm::Float16> halves;
  std::vector<std::int32_t> groups;
  qm::checkpoint::Tensors tensors;
};

void AddFormat(const std::string& name, Format format, int bits, std::size_t group_size,
               Groups order = Groups::None) {
  AddPrepared("dequantize_" + name + "/quantmath", kSquares, [=](std::size_t count) {
    const qm::checkpoint::Layout layout{format,        SideOf(count),
                                        SideOf(count), bits,
                                        group_size,    format == Format::Float8 ? group_size : 1};
    return [=, file = std::make_shared<File>(layout, order)] {
      qm::checkpoint::Dequantize(file->tensors, qm::Span(Buffers().out_values, count), layout);
    };
  });
}

void AddNbits(const std::string& name, bool is_symmetric) {
  const auto prepare = [is_symmetric](std::size_t count, bool writes) {
    const qm::nbits::Layout layout{SideOf(count), SideOf(count), 4, 32};
    auto* room = reinterpret_cast<std::uint8_t*>(Buffers().out_codes);
    const qm::Span codes(room, layout.CodeBytes());
    const qm::Span zero_points(codes.end(), is_symmetric ? 0 : layout.ZeroPointBytes());
    const qm::Span scales(reinterpret_cast<float*>(room + count), layout.ScaleCount());
    const qm::Span halves(reinterpret_cast<qm::Float16*>(scales.end()), scales.size());
    const auto write = [=] {
      benchmark::DoNotOptimize(qm::nbits::Quantize(qm::Span(Buffers().values, count), codes, scales,
                                                   zero_points, layout));
    };
    if (writes) return std::function<void()>(write);
    write();
    qm::Cast(scales, halves);
    return std::function<void()>([=] {
      qm::nbits::Dequantize(codes, halves, zero_points, qm::Span(Buffers().out_values, count),
                            layout);
    });
  };
  AddPrepared("quantize_" + name + "/quantmath", kSquares,
              [=](std::size_t count) { return prepare(count, true); });
  AddPrepared("dequantize_" + name + "/quantmath", kSquares,
              [=](std::size_t count) { return prepare(count, false); });
}

}  // namespace

void AddCheckpoints() {
  AddFormat("gptq", Format::Gptq, 4, 128);
  AddFormat("gptq_32", Format::Gptq, 4, 32);
  AddFormat("gptq_in_order", Format::Gptq, 4, 128, Groups::InOrder);
  AddFormat("gptq_shuffled", Format::Gptq, 4, 128, Groups::Shuffled);
  AddFormat("awq", Format::Awq, 4, 128);
  AddFormat("compressed", Format::CompressedTensors, 4, 128);
  AddFormat("compressed_32", Format::CompressedTensors, 4, 32);
  AddFormat("compressed_nvfp4", Format::CompressedNvfp4, 4, 16);
  AddFormat("mlx", Format::Mlx, 4, 64);
  AddFormat("mlx_3", Format::Mlx, 3, 64);
  AddFormat("nf4", Format::Bitsandbytes, 4, 64);
  AddFormat("fp8_tiles", Format::Float8, 8, 128);
  AddNbits("nbits", true);
  AddNbits("nbits_zero_points", false);
}

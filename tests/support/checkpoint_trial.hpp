// One trial of the checkpoint functions, with its layout and contents taken from any bytes. The
// property test feeds it seeded bytes, and libFuzzer its own.
//
// The expected values follow the formats' descriptions bit by bit, with each step rounded from
// double.
#pragma once

#include <cmath>
#include <cstring>
#include <list>
#include <quantmath/blocks.hpp>
#include <quantmath/tensor.hpp>
#include <string>
#include <vector>

/// `Memory` is made from a vector of bytes, and must catch a read beyond its end.
template <class Memory>
class CheckpointTrial {
  using Format = quantmath::checkpoint::Format;
  using DataType = quantmath::DataType;
  using AnySpan = quantmath::AnySpan;
  using Bytes = std::vector<std::uint8_t>;

 public:
  CheckpointTrial(const std::uint8_t* data, std::size_t size) : data_(data), size_(size) {}

  /// Returns what went wrong, or nothing.
  std::string Run() {
    DrawWeight();
    const bool is_spoiled = Draw(4) == 0;
    if (is_spoiled) Spoil();
    const bool is_valid =
        quantmath::checkpoint::Validate(tensors_, layout_) == quantmath::ErrorCode::Ok;
    if (!is_valid && !is_spoiled) return "a valid weight is refused";
    if (is_spoiled) return TrySpoiled(is_valid);

    const std::size_t first = Draw(2) == 0 ? 0 : Draw(layout_.rows + 1);
    const std::size_t rows = Draw(2) == 0 ? layout_.rows - first : Draw(layout_.rows - first + 1);
    std::vector<float> expected;
    for (std::size_t i = first * layout_.columns; i < (first + rows) * layout_.columns; ++i)
      expected.push_back(ValueAt(i / layout_.columns, i % layout_.columns));
    if (!(Draw(4) == 0 ? Gives<quantmath::BFloat16>(expected, first)
                       : Gives<float>(expected, first)))
      return "Dequantize gives other values";
    return HasIntegers() && !Repacks() ? "Unpack or Pack gives other codes" : "";
  }

  [[nodiscard]] quantmath::checkpoint::Layout Layout() const { return layout_; }

 private:
  /// The bytes are used again and again, but changed each time.
  std::uint8_t Byte() {
    const std::size_t i = drawn_++;
    return size_ == 0 ? 0 : static_cast<std::uint8_t>(data_[i % size_] + i / size_ * (i % 251));
  }
  std::size_t Draw(std::size_t count) {
    const std::size_t low = Byte();
    return (count <= 256 ? low : low + std::size_t{256} * Byte()) % count;
  }
  template <class T>
  T Pick(std::initializer_list<T> options) {
    return options.begin()[Draw(options.size())];
  }

  [[nodiscard]] bool Is(std::initializer_list<Format> formats) const {
    for (const Format format : formats) {
      if (layout_.format == format) return true;
    }
    return false;
  }
  [[nodiscard]] bool IsGptq() const { return Is({Format::Gptq, Format::GptqV2}); }
  [[nodiscard]] bool HasIntegers() const {
    return !Is({Format::CompressedNvfp4, Format::Bitsandbytes, Format::Float8});
  }
  static std::size_t Over(std::size_t count, std::size_t size) {
    return count == 0 ? 0 : (count - 1) / size + 1;
  }
  [[nodiscard]] std::size_t Groups() const { return Over(layout_.columns, layout_.group_size); }
  static std::size_t BytesOf(DataType type) {
    return type == DataType::Float16 || type == DataType::BFloat16                            ? 2
           : type == DataType::Float32 || type == DataType::Int32 || type == DataType::UInt32 ? 4
                                                                                              : 1;
  }

  std::uint8_t* Kept(const Bytes& bytes) { return memory_.emplace_back(bytes).data(); }
  /// At an odd address, in half the cases.
  AnySpan Kept(Bytes bytes, DataType type) {
    const std::size_t count = bytes.size() / BytesOf(type);
    const std::size_t before = Draw(2);
    bytes.insert(bytes.begin(), before, 0);
    return count == 0 ? AnySpan() : AnySpan(Kept(bytes) + before, count, type);
  }
  AnySpan AnyBytes(std::size_t count, DataType type) {
    Bytes bytes(count);
    for (std::uint8_t& byte : bytes) byte = Byte();
    return Kept(bytes, type);
  }
  AnySpan Words(std::size_t count) {
    return AnyBytes(count, count % 4 != 0
                               ? DataType::QAsymmU8
                               : Pick({DataType::Int32, DataType::UInt32, DataType::QAsymmU8}));
  }
  DataType ValueType() { return Pick({DataType::Float32, DataType::Float16, DataType::BFloat16}); }
  AnySpan Numbers(std::size_t count, DataType type) {
    return AnyBytes(count * BytesOf(type), type);
  }

  void DrawWeight() {
    layout_.format = static_cast<Format>(Draw(8));
    layout_.bits = IsGptq()            ? Pick({2, 3, 4, 4, 8})
                   : Is({Format::Mlx}) ? Pick({2, 3, 4, 5, 6, 8})
                   : Is({Format::CompressedTensors, Format::Bitsandbytes}) ? Pick({4, 4, 8})
                   : Is({Format::Float8})                                  ? 8
                                                                           : 4;
    const std::size_t size = Draw(16);
    layout_.rows = size == 0 ? Draw(3) : size == 1 ? 32 + Draw(3) : Draw(size < 8 ? 80 : 6);
    layout_.columns = size == 0   ? Draw(2400)
                      : size == 1 ? 500 + Draw(100)
                                  : Draw(size < 8 ? 80 : 300);
    layout_.group_size = Pick<std::size_t>({1, 3, 16, 21, 32, 32, 64, 128, SIZE_MAX});
    if (Is({Format::Float8})) layout_.group_rows = Pick<std::size_t>({1, 3, 16, SIZE_MAX});

    tensors_.codes = Is({Format::Float8})
                         ? AnyBytes(layout_.CodeBytes(),
                                    Pick({DataType::Float8E4M3, DataType::Float8E5M2,
                                          DataType::Float8E4M3Fnuz, DataType::Float8E5M2Fnuz}))
                         : Words(layout_.CodeBytes());
    tensors_.scales =
        Numbers(layout_.ScaleCount(),
                Draw(4) != 0 ? ValueType() : Pick({DataType::Float8E4M3, DataType::Float8E8M0}));
    if (!Is({Format::CompressedTensors}) || Draw(2) == 0)
      tensors_.zero_points = Words(layout_.ZeroPointBytes());
    if (Is({Format::Mlx})) tensors_.offsets = Numbers(layout_.ScaleCount(), ValueType());
    if (Is({Format::Bitsandbytes})) {
      tensors_.offsets = Numbers(Draw(2), ValueType());
      tensors_.levels = Numbers(std::size_t{1} << layout_.bits, ValueType());
    }
    if (Is({Format::CompressedNvfp4}))
      tensors_.tensor_scale =
          Kept({Byte(), static_cast<std::uint8_t>(1 + Draw(0x7E))}, DataType::BFloat16);
    if ((IsGptq() || Is({Format::CompressedTensors})) && Draw(2) == 0) {
      const bool is_shuffled = Draw(2) == 0;
      Bytes bytes(4 * layout_.columns);
      for (std::size_t i = 0; i < layout_.columns; ++i) {
        groups_.push_back(
            static_cast<std::uint32_t>(is_shuffled ? Draw(Groups()) : i / layout_.group_size));
        std::memcpy(&bytes[4 * i], &groups_[i], 4);
      }
      tensors_.groups = Kept(bytes, DataType::Int32);
    }
  }

  /// Changes one thing. The arrays stay as large as they say they are.
  void Spoil() {
    AnySpan* member =
        Pick({&tensors_.codes, &tensors_.scales, &tensors_.zero_points, &tensors_.groups,
              &tensors_.offsets, &tensors_.levels, &tensors_.tensor_scale});
    std::size_t* size =
        Pick({&layout_.rows, &layout_.columns, &layout_.group_size, &layout_.group_rows});
    switch (Draw(5)) {
      case 0: layout_.format = static_cast<Format>(static_cast<int>(Draw(10)) - 1); break;
      case 1: layout_.bits = static_cast<int>(Draw(12)) - 1; break;
      case 2:
        *size += Pick<std::size_t>(
            {1, SIZE_MAX, 8, SIZE_MAX / 2 + 1, SIZE_MAX / 4 + 1, SIZE_MAX / 32 + 1});
        break;
      case 3:
        *size = Pick<std::size_t>(
            {0, SIZE_MAX, SIZE_MAX / 2, std::size_t{1} << (4 * sizeof(std::size_t))});
        break;
      default: {
        const std::size_t count = member->size() + Draw(2);
        *member = Numbers(count, Draw(2) == 0 ? member->Type() : static_cast<DataType>(Draw(24)));
      }
    }
  }

  /// Dequantize agrees with Validate, and if it refuses it writes nothing.
  std::string TrySpoiled(bool is_valid) {
    const std::size_t count =
        layout_.rows < 100 && layout_.columns < 3000 ? layout_.rows * layout_.columns : 0;
    const Bytes before(4 * count, 7);
    std::uint8_t* bytes = Kept(before);
    try {
      quantmath::checkpoint::Dequantize(
          tensors_, quantmath::Span(reinterpret_cast<float*>(bytes), count), layout_);
    } catch (const quantmath::InvalidArgument&) {
      if (is_valid) return "Dequantize refuses what Validate takes";
      return Bytes(bytes, bytes + 4 * count) == before ? "" : "a refused call has written";
    }
    if (!is_valid) return "Dequantize takes what Validate refuses";
    return HasIntegers() && count != 0 && !Repacks() ? "Unpack or Pack gives other codes" : "";
  }

  /// Code `along` of line `line`, in a tensor of words with `lines` lines of `length` codes.
  [[nodiscard]] unsigned FieldOf(AnySpan words, bool is_first_axis, std::size_t line,
                                 std::size_t lines, std::size_t along, std::size_t length) const {
    const auto bits = static_cast<std::size_t>(layout_.bits);
    const std::size_t word_bits = HasIntegers() ? 32 : 8;
    constexpr std::size_t kAwqSlots[] = {0, 4, 1, 5, 2, 6, 3, 7};
    if (Is({Format::Awq})) along = along / 8 * 8 + kAwqSlots[along % 8];
    if (Is({Format::Bitsandbytes}) && bits == 4) along ^= 1;
    unsigned field = 0;
    for (std::size_t i = 0; i < bits; ++i) {
      const std::size_t bit = along * bits + i;
      const std::size_t word = is_first_axis
                                   ? bit / word_bits * lines + line
                                   : line * Over(length * bits, word_bits) + bit / word_bits;
      const std::size_t at = word * word_bits + bit % word_bits;
      field |= (unsigned{static_cast<const std::uint8_t*>(words.data())[at / 8]} >> at % 8 & 1U)
               << i;
    }
    return field;
  }

  [[nodiscard]] unsigned CodeAt(std::size_t n, std::size_t k) const {
    if (Is({Format::Bitsandbytes}))
      return FieldOf(tensors_.codes, false, 0, 1, n * layout_.columns + k, 0);
    if (Is({Format::Awq})) return FieldOf(tensors_.codes, false, k, 0, n, layout_.rows);
    return FieldOf(tensors_.codes, IsGptq(), n, layout_.rows, k, layout_.columns);
  }

  [[nodiscard]] unsigned ZeroPointAt(std::size_t n, std::size_t g) const {
    if (tensors_.zero_points.size() == 0) return 1U << (layout_.bits - 1);
    const unsigned field = FieldOf(tensors_.zero_points, Is({Format::CompressedTensors}), g,
                                   Groups(), n, layout_.rows);
    return Is({Format::Gptq}) ? (field + 1) % (1U << layout_.bits) : field;
  }

  static double NumberAt(AnySpan array, std::size_t i) {
    float number = 0;
    quantmath::Cast(AnySpan(static_cast<const char*>(array.data()) + i * BytesOf(array.Type()), 1,
                            array.Type()),
                    quantmath::Span(&number, 1));
    return static_cast<double>(number);
  }
  static double Single(double x) {
    if (std::fabs(x) >= 0x1.FFFFFFp127) return std::copysign(HUGE_VAL, x);
    const volatile auto rounded = static_cast<float>(x);
    return static_cast<double>(rounded);
  }

  [[nodiscard]] double ExactValueAt(std::size_t n, std::size_t k) const {
    const unsigned q = CodeAt(n, k);
    const std::size_t g = groups_.empty() ? k / layout_.group_size : groups_[k];
    const std::size_t i = IsGptq() || Is({Format::Awq}) ? g * layout_.rows + n
                          : Is({Format::Bitsandbytes})
                              ? (n * layout_.columns + k) / layout_.group_size
                              : n / layout_.group_rows * Groups() + g;
    const double s = NumberAt(tensors_.scales, i);
    constexpr double kFp4[] = {0, 0.5, 1, 1.5, 2, 3, 4, 6};
    switch (layout_.format) {
      case Format::CompressedNvfp4:
        return (q < 8 ? kFp4[q] : -kFp4[q - 8]) * Single(s / NumberAt(tensors_.tensor_scale, 0));
      case Format::Mlx: return Single(q * s) + NumberAt(tensors_.offsets, i);
      case Format::Float8: return NumberAt(tensors_.codes, n * layout_.columns + k) * s;
      case Format::Bitsandbytes:
        if (tensors_.offsets.size() == 0) return NumberAt(tensors_.levels, q) * s;
        return Single(NumberAt(tensors_.levels, q) * s) + NumberAt(tensors_.offsets, 0);
      default: return (static_cast<double>(q) - ZeroPointAt(n, g)) * s;
    }
  }
  [[nodiscard]] float ValueAt(std::size_t n, std::size_t k) const {
    const double value = Single(ExactValueAt(n, k));
    return std::isnan(value) ? __builtin_bit_cast(float, 0x7FC00000) : static_cast<float>(value);
  }

  template <class Value>
  bool Gives(const std::vector<float>& floats, std::size_t first_row) {
    std::vector<Value> expected(floats.size());
    quantmath::Cast(floats, expected);
    const quantmath::Span values(
        reinterpret_cast<Value*>(Kept(Bytes(floats.size() * sizeof(Value), 7))), floats.size());
    quantmath::checkpoint::Dequantize(tensors_, values, layout_, first_row);
    return floats.empty() ||
           std::memcmp(values.data(), expected.data(), floats.size() * sizeof(Value)) == 0;
  }

  static std::size_t OnesIn(const Bytes& bytes) {
    std::size_t ones = 0;
    for (const std::uint8_t byte : bytes)
      ones += static_cast<std::size_t>(__builtin_popcount(byte));
    return ones;
  }

  /// Unpack gives the codes. Pack gives words that hold them, and no other bit.
  bool Repacks() {
    const std::size_t groups = Is({Format::Mlx}) ? 0 : Groups();
    const auto loose = [&](std::size_t columns, auto at) {
      Bytes all;
      for (std::size_t i = 0; i < layout_.rows * columns; ++i)
        all.push_back(static_cast<std::uint8_t>((this->*at)(i / columns, i % columns)));
      return all;
    };
    const Bytes codes = loose(layout_.columns, &CheckpointTrial::CodeAt);
    const Bytes zero_points = loose(groups, &CheckpointTrial::ZeroPointAt);
    const quantmath::Span found(Kept(Bytes(codes.size(), 0xEE)), codes.size());
    Bytes found_zero_points(zero_points.size(), 0xEE);
    quantmath::checkpoint::Unpack(tensors_, found, found_zero_points, layout_);
    if (Bytes(found.begin(), found.end()) != codes || found_zero_points != zero_points)
      return false;

    Bytes words(layout_.CodeBytes(), 0xFF);
    Bytes zero_words(layout_.ZeroPointBytes(), 0xFF);
    quantmath::checkpoint::Pack(codes, zero_points, words, zero_words, layout_);
    tensors_.codes = Kept(words, DataType::QAsymmU8);
    tensors_.zero_points = Kept(zero_words, DataType::QAsymmU8);
    return loose(layout_.columns, &CheckpointTrial::CodeAt) == codes &&
           OnesIn(words) == OnesIn(codes) &&
           loose(groups, &CheckpointTrial::ZeroPointAt) == zero_points &&
           (Is({Format::Gptq}) || OnesIn(zero_words) == OnesIn(zero_points));
  }

  const std::uint8_t* data_;
  std::size_t size_;
  std::size_t drawn_ = 0;
  std::list<Memory> memory_;
  quantmath::checkpoint::Layout layout_{};
  quantmath::checkpoint::Tensors tensors_;
  std::vector<std::uint32_t> groups_;
};

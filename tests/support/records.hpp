// Readers for the two layouts of the data files. Lines that start with # are comments.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

/// The words of one line.
struct Row {
  [[nodiscard]] double Double(std::size_t i) const;
  [[nodiscard]] float Float(std::size_t i) const;
  [[nodiscard]] std::int64_t Long(std::size_t i) const;
  [[nodiscard]] std::int32_t Int(std::size_t i) const;
  [[nodiscard]] std::size_t Size(std::size_t i) const;
  [[nodiscard]] std::vector<float> Floats(std::size_t first, std::size_t count) const;
  [[nodiscard]] std::vector<std::int32_t> Ints(std::size_t first, std::size_t count) const;
  /// Word i, as pairs of hexadecimal digits.
  [[nodiscard]] std::vector<std::uint8_t> Bytes(std::size_t i = 0) const;
  [[nodiscard]] std::vector<float> Floats() const { return Floats(0, words.size()); }

  template <class T>
  [[nodiscard]] std::vector<T> Numbers() const {
    std::vector<T> numbers(words.size());
    for (std::size_t i = 0; i < words.size(); ++i) numbers[i] = static_cast<T>(Long(i));
    return numbers;
  }

  std::string text;
  std::vector<std::string> words;
};

/// A paragraph of "key value ..." lines.
using Record = std::map<std::string, Row>;

// These throw unless the file has exactly `count` rows or records.
std::vector<Row> ReadRows(const std::string& name, std::size_t count,
                          const std::string& folder = DATA_DIR);
std::vector<Record> ReadRecords(const std::string& name, std::size_t count,
                                const std::string& folder = DATA_DIR);

/// The full name of a runtime that a file's name or a column gives in short, such as "armnn".
std::string RuntimeNamed(const std::string& peer);

/// The 64-bit FNV-1a hash of the elements' bytes, as the data files write it.
template <class T>
std::string HashOf(const std::vector<T>& elements) {
  std::uint64_t hash = 0xCBF29CE484222325;
  const auto* bytes = reinterpret_cast<const unsigned char*>(elements.data());
  for (std::size_t i = 0; i < elements.size() * sizeof(T); ++i)
    hash = (hash ^ bytes[i]) * 0x100000001B3;
  std::string digits;
  for (int shift = 60; shift >= 0; shift -= 4) digits += "0123456789abcdef"[(hash >> shift) % 16];
  return digits;
}

/// Cuts rows into runs that agree in their first `key_words` words.
std::vector<std::vector<Row>> GroupRows(const std::vector<Row>& rows, std::size_t key_words);

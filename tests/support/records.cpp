#include "support/records.hpp"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>

double Row::Double(std::size_t i) const { return std::strtod(words.at(i).c_str(), nullptr); }
float Row::Float(std::size_t i) const { return std::strtof(words.at(i).c_str(), nullptr); }
std::int64_t Row::Long(std::size_t i) const { return std::stoll(words.at(i)); }
std::int32_t Row::Int(std::size_t i) const { return std::stoi(words.at(i)); }
std::size_t Row::Size(std::size_t i) const { return std::stoul(words.at(i)); }

std::vector<float> Row::Floats(std::size_t first, std::size_t count) const {
  std::vector<float> values(count);
  for (std::size_t i = 0; i < count; ++i) values[i] = Float(first + i);
  return values;
}

std::vector<std::int32_t> Row::Ints(std::size_t first, std::size_t count) const {
  std::vector<std::int32_t> values(count);
  for (std::size_t i = 0; i < count; ++i) values[i] = Int(first + i);
  return values;
}

std::vector<std::uint8_t> Row::Bytes(std::size_t i) const {
  const std::string& digits = words.at(i);
  std::vector<std::uint8_t> bytes(digits.size() / 2);
  for (std::size_t b = 0; b < bytes.size(); ++b)
    bytes[b] = static_cast<std::uint8_t>(std::stoi(digits.substr(2 * b, 2), nullptr, 16));
  return bytes;
}

namespace {

std::vector<Row> ReadLines(const std::string& path) {
  std::ifstream file(path);
  if (!file.is_open()) throw std::runtime_error("cannot open " + path);
  std::vector<Row> rows;
  for (std::string line; std::getline(file, line);) {
    if (line.rfind('#', 0) == 0) continue;
    Row row{line.substr(0, 200), {}};
    std::istringstream words(line);
    for (std::string word; words >> word;) row.words.push_back(word);
    rows.push_back(row);
  }
  return rows;
}

void RequireCount(const std::string& name, std::size_t found, std::size_t expected) {
  if (found != expected)
    throw std::runtime_error(name + " has " + std::to_string(found) + " cases, not " +
                             std::to_string(expected));
}

}  // namespace

std::vector<Row> ReadRows(const std::string& name, std::size_t count, const std::string& folder) {
  std::vector<Row> rows = ReadLines(folder + "/" + name + ".txt");
  RequireCount(name, rows.size(), count);
  return rows;
}

std::vector<Record> ReadRecords(const std::string& name, std::size_t count,
                                const std::string& folder) {
  std::vector<Record> records;
  bool after_gap = true;
  const std::string path = folder + "/" + name + ".txt";
  for (const Row& row : ReadLines(path)) {
    if (!row.words.empty()) {
      if (after_gap) records.emplace_back();
      records.back()[row.words[0]] = {row.text, {row.words.begin() + 1, row.words.end()}};
    }
    after_gap = row.words.empty();
  }
  RequireCount(name, records.size(), count);
  return records;
}

std::string RuntimeNamed(const std::string& peer) {
  const std::map<std::string, std::string> names{
      {"acl", "Arm Compute Library"},    {"armnn", "Arm NN"},    {"onnx", "ONNX Runtime"},
      {"onnxruntime", "ONNX Runtime"},   {"pytorch", "PyTorch"}, {"tflite", "TFLite"},
      {"tflite_single", "TFLite Micro"}, {"xnnpack", "XNNPACK"}};
  return names.count(peer) != 0 ? names.at(peer) : peer;
}

std::vector<std::vector<Row>> GroupRows(const std::vector<Row>& rows, std::size_t key_words) {
  std::vector<std::vector<Row>> groups;
  for (const Row& row : rows) {
    const auto key_end = row.words.begin() + static_cast<std::ptrdiff_t>(key_words);
    if (groups.empty() || !std::equal(row.words.begin(), key_end, groups.back()[0].words.begin())) {
      groups.emplace_back();
    }
    groups.back().push_back(row);
  }
  return groups;
}

// Reads an array from a raw file or a NumPy .npy, on a little-endian machine.
#pragma once

#include <algorithm>
#include <cctype>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <functional>
#include <iterator>
#include <numeric>
#include <sstream>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

template <class T>
struct Array {
  std::vector<T> values;
  std::size_t channels = 0;  ///< The first dimension, if the file gives one.
};

inline constexpr std::uintmax_t kMostBytes = std::uintmax_t{4} << 30;

/// "<f4" for float.
template <class T>
std::string NumpyType() {
  const char kind = std::is_floating_point_v<T> ? 'f' : std::is_signed_v<T> ? 'i' : 'u';
  return {sizeof(T) == 1 ? '|' : '<', kind, '0' + sizeof(T)};
}

/// "float64" for "<f8".
inline std::string NumpyName(const std::string& type) {
  const std::size_t kind = type.size() == 3 ? std::string("fiu").find(type[1]) : std::string::npos;
  if (kind == std::string::npos) return "'" + type + "'";
  const char* const names[] = {"float", "int", "uint"};
  return (type[0] == '>' ? "big-endian " : "") +
         (names[kind] + std::to_string(8 * (type[2] - '0')));
}

/// Refuses the containers that would otherwise be read as nonsense.
inline void RefuseContainers(const std::string& path, const std::string& start,
                             const std::string& wanted) {
  std::string extension = std::filesystem::path(path).extension().string();
  for (char& letter : extension)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  // A .safetensors file starts with the length of its JSON header, in eight bytes.
  const bool is_safetensors =
      start.size() == 10 && start.compare(4, 6, std::string("\0\0\0\0{\"", 6)) == 0;
  const char* kind = start.rfind("GGUF", 0) == 0 || extension == ".gguf" ? "GGUF"
                     : is_safetensors || extension == ".safetensors"     ? ".safetensors"
                     : start.rfind("PK\3\4", 0) == 0                     ? "zip (.npz or PyTorch)"
                                                                         : nullptr;
  if (kind != nullptr)
    throw std::runtime_error(path + " is a " + kind + " file; save one tensor as a .npy of " +
                             NumpyName(wanted));
  if (extension == ".npy" && start.rfind("\x93NUMPY", 0) != 0)
    throw std::runtime_error(path + " has no .npy header");
}

/// Reads the header that follows the magic string, and returns the shape.
inline std::vector<double> ReadNpyHeader(const std::string& path, std::istream& file,
                                         const std::string& wanted) {
  unsigned char lead[6] = {};  // The version, then the header's length in two bytes or four.
  file.read(reinterpret_cast<char*>(lead), 4);
  if (lead[0] > 1) file.read(reinterpret_cast<char*>(lead + 4), 2);
  std::string header(lead[4] + lead[5] == 0 ? lead[2] + 256U * lead[3] : 0, '\0');
  file.read(header.data(), static_cast<std::streamsize>(header.size()));
  const auto after = [&](const std::string& key, char open, char close) {
    const std::size_t colon = header.find(':', header.find("'" + key + "'"));
    const std::size_t first = header.find(open, colon);
    const std::size_t last = first == std::string::npos ? first : header.find(close, first + 1);
    if (!file || last == std::string::npos)
      throw std::runtime_error(path + " has a damaged .npy header");
    return header.substr(first + 1, last - first - 1);
  };
  if (const std::string type = after("descr", '\'', '\''); type != wanted) {
    throw std::runtime_error(path + " holds " + NumpyName(type) + " elements; they must be " +
                             NumpyName(wanted));
  }
  std::string sizes = after("shape", '(', ')');
  std::replace(sizes.begin(), sizes.end(), ',', ' ');
  std::istringstream words(sizes);
  std::vector<double> shape{std::istream_iterator<double>(words), {}};
  if (after("fortran_order", ' ', ',') != "False") {
    throw std::runtime_error(path + " is in Fortran order; save numpy.ascontiguousarray of it");
  }
  return shape;
}

template <class T>
Array<T> ReadArray(const std::string& path) {
  std::error_code error;
  std::uintmax_t bytes = std::filesystem::file_size(path, error);
  if (error) throw std::runtime_error("cannot read " + path + ": " + error.message());
  std::ifstream file(path, std::ios::binary);
  std::string start(static_cast<std::size_t>(std::min<std::uintmax_t>(bytes, 10)), '\0');
  if (!file.read(start.data(), static_cast<std::streamsize>(start.size())))
    throw std::runtime_error("cannot read " + path);
  RefuseContainers(path, start, NumpyType<T>());

  Array<T> array;
  const bool is_npy = start.rfind("\x93NUMPY", 0) == 0;
  file.seekg(is_npy ? 6 : 0);
  if (is_npy) {
    const std::vector<double> shape = ReadNpyHeader(path, file, NumpyType<T>());
    bytes -= static_cast<std::uintmax_t>(file.tellg());
    if (std::accumulate(shape.begin(), shape.end(), double{sizeof(T)}, std::multiplies<>()) !=
        static_cast<double>(bytes)) {
      throw std::runtime_error(path +
                               " is truncated or damaged: its size does not match its shape");
    }
    if (shape.size() > 1 && shape[0] >= 1 && shape[0] <= static_cast<double>(bytes))
      array.channels = static_cast<std::size_t>(shape[0]);
  }
  if (bytes == 0) throw std::runtime_error(path + " is empty");
  if (bytes % sizeof(T) != 0) {
    throw std::runtime_error(path + " is truncated: its size is not a multiple of " +
                             std::to_string(sizeof(T)) + " bytes");
  }
  if (bytes > kMostBytes) {
    throw std::runtime_error(path + " is too large: it has " + std::to_string(bytes >> 20) +
                             " MiB of values, and this example holds a few copies of at most " +
                             std::to_string(kMostBytes >> 20));
  }

  array.values.resize(static_cast<std::size_t>(bytes / sizeof(T)));
  if (!file.read(reinterpret_cast<char*>(array.values.data()), static_cast<std::streamsize>(bytes)))
    throw std::runtime_error("cannot read " + path);
  return array;
}

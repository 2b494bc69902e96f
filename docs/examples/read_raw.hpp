// Reads a file of raw little-endian elements. The script `run` makes one from a NumPy file.
#pragma once

#include <cctype>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

/// Any bytes would pass for raw elements, so only a name can say that they are.
template <class T>
void RequireRawName(const std::string& path) {
  std::string extension = std::filesystem::path(path).extension().string();
  for (char& letter : extension)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  const bool is_float = std::is_same_v<T, float>;
  if (extension != ".bin" && extension != ".raw" && !(is_float && extension == ".f32")) {
    throw std::runtime_error(path + " is not named as a file of raw " +
                             (is_float ? "floats: .f32, .bin or .raw" : "integers: .bin or .raw"));
  }
}

/// Whole models are often named .bin too.
inline void RefuseContainers(const std::string& path, std::string_view bytes) {
  using namespace std::string_view_literals;
  const auto refuse = [&](std::size_t offset, std::string_view mark, const char* kind) {
    if (bytes.size() >= offset && bytes.substr(offset, mark.size()) == mark)
      throw std::runtime_error(path + " is not raw, but " + kind);
  };
  refuse(0, "\x93NUMPY", "a NumPy file; name it .npy");
  refuse(0, "PK\3\4", "a zip file (.npz or PyTorch); save one tensor as a .npy");
  refuse(0, "\x80\2\x8a\n", "a PyTorch file; save one tensor as a .npy");
  refuse(0, "GGUF", "a GGUF file; save one tensor as a .npy");
  refuse(4, "\0\0\0\0{\""sv, "a .safetensors file; save one tensor as a .npy");
}

template <class T>
std::vector<T> ReadRaw(const std::string& path) {
  RequireRawName<T>(path);
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (error) throw std::runtime_error("cannot read " + path + ": " + error.message());
  if (size == 0) throw std::runtime_error(path + " is empty");
  if (size > std::uintmax_t{4} << 30)
    throw std::runtime_error(path + " is too large: this example takes at most 4 GiB");

  std::vector<T> elements(static_cast<std::size_t>((size + sizeof(T) - 1) / sizeof(T)));
  auto* bytes = reinterpret_cast<char*>(elements.data());
  if (!std::ifstream(path, std::ios::binary).read(bytes, static_cast<std::streamsize>(size)))
    throw std::runtime_error("cannot read " + path);
  RefuseContainers(path, {bytes, static_cast<std::size_t>(size)});
  if (size % sizeof(T) != 0) {
    throw std::runtime_error(path + " is truncated: its size is not a multiple of " +
                             std::to_string(sizeof(T)) + " bytes");
  }
  return elements;
}

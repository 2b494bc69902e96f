// Shapes with an axis and a block size, and the parameter that each of their elements takes.
#pragma once

#include <algorithm>
#include <cstddef>
#include <set>
#include <string>
#include <vector>

#include "support/random.hpp"

struct Tensor {
  std::vector<std::size_t> shape;
  int axis = 0;
  std::size_t block = 0;  ///< 0 for per axis.
  std::size_t param_count = 0;
  std::vector<std::size_t> param_of;  ///< For each element, worked out from its index.
};

inline Tensor MakeTensor(const std::vector<std::size_t>& shape, std::size_t axis,
                         std::size_t block_size) {
  Tensor tensor{shape, static_cast<int>(axis), block_size, 1, {}};
  const std::size_t rank = shape.size();
  std::vector<std::size_t> param_shape =
      block_size == 0 ? std::vector<std::size_t>(rank, 1) : shape;
  const std::size_t block = std::max<std::size_t>(block_size, 1);
  param_shape[axis] = (shape[axis] + block - 1) / block;
  for (const std::size_t size : param_shape) tensor.param_count *= size;
  std::size_t count = 1;
  for (const std::size_t size : shape) count *= size;
  for (std::size_t i = 0; i < count; ++i) {
    std::size_t param = 0;
    std::size_t stride = count;
    for (std::size_t d = 0; d < rank; ++d) {
      stride /= shape[d];
      const std::size_t index = i / stride % shape[d];
      param = param * param_shape[d] + (d == axis ? index / block : index % param_shape[d]);
    }
    tensor.param_of.push_back(param);
  }
  return tensor;
}

inline std::vector<Tensor> MakeGrid() {
  // Narrow, or around a size at which registers and buffers fill up.
  constexpr std::size_t kSizes[] = {1,  2,  3,   4,   5,   15,  16,  17, 63,
                                    64, 65, 127, 128, 129, 255, 256, 257};
  constexpr std::size_t kMostElements = 1600;
  std::vector<Tensor> grid;
  const auto add = [&](std::size_t length, std::size_t inner, std::size_t block) {
    for (const std::size_t outer : {1U, 2U, 3U}) {
      if (length > 0 && outer * length * inner <= kMostElements) {
        grid.push_back(MakeTensor({outer, length, inner}, 1, block));
      }
    }
  };
  for (const std::size_t inner : kSizes) {
    for (const std::size_t length : kSizes) add(length, inner, 0);
    // The last two are the blocks just below and above 256 elements.
    const std::size_t tall = 256 / inner + 1;
    for (const std::size_t block :
         std::set<std::size_t>{1, 2, 3, 15, 16, 17, 100, tall - 1, tall}) {
      if (block == 0) continue;
      for (const std::size_t length :
           std::set{block - 1, block, block + 1, 2 * block - 1, 2 * block, 2 * block + 1}) {
        add(length, inner, block);
      }
    }
  }
  return grid;
}

inline std::string Show(const Tensor& tensor) {
  std::string sizes;
  for (const std::size_t size : tensor.shape) {
    sizes += sizes.empty() ? "" : ", ";
    sizes += std::to_string(size);
  }
  return "shape {" + sizes + "}, axis " + std::to_string(tensor.axis) +
         (tensor.block == 0 ? ", per axis" : ", block " + std::to_string(tensor.block));
}

/// Of rank 1 to 4, sometimes empty, with an axis counted from either end.
inline Tensor RandomTensor(Random& random) {
  std::vector<std::size_t> shape;
  std::size_t count = 1;
  for (std::size_t rank = 1 + random.Below(4); rank > 0; --rank) {
    std::size_t size = random.OneIn(40)
                           ? 0
                           : random.Pick({1U, 2U, 3U, 3U, 7U, 8U, 17U, 33U, 64U, 70U, 301U, 531U});
    if (count * size > 6000) size = 1;
    count *= size;
    shape.insert(shape.begin() + static_cast<std::ptrdiff_t>(random.Below(shape.size() + 1)), size);
  }
  // Rows longer than the table in which a kernel keeps its columns.
  if (random.OneIn(40)) shape = {17, random.Pick({1600U, 1601U})};
  const std::size_t axis = random.Below(shape.size());
  const bool from_end = random.OneIn(2);
  const std::size_t block =
      random.OneIn(2) ? 0 : random.Pick({1U, 2U, 5U, 16U, 17U, 32U, 257U, 1000U});
  Tensor tensor = MakeTensor(shape, axis, block);
  if (from_end) tensor.axis -= static_cast<int>(shape.size());
  return tensor;
}

/// Small tensors [outer, length, inner] with the axis in the middle, in which stretches of
/// different sorts follow one another: whole blocks, a short last one, then the next slice.
inline const std::vector<Tensor>& TensorGrid() {
  static const std::vector<Tensor> grid = MakeGrid();
  return grid;
}

/// The values that share each parameter.
inline std::vector<std::vector<float>> GroupByParam(const Tensor& tensor,
                                                    const std::vector<float>& values) {
  std::vector<std::vector<float>> groups(tensor.param_count);
  for (std::size_t i = 0; i < values.size(); ++i) groups[tensor.param_of[i]].push_back(values[i]);
  return groups;
}

// The arithmetic of a transformer, on matrices with one row for each token. No row's result depends on where the row
// lies, nor (but for attention) on the other rows. The instruction set is chosen at run time.
#pragma once

#include <boost/align/aligned_allocator.hpp>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace mkb {

inline constexpr size_t kLayerBlock = 32;  // every width, an attention head's too, is a multiple of this

// y = W x + b, in 8-bit integers: W has a scale for each output, and x a scale and an offset for each row.
class ByteLinear {
 public:
  ByteLinear() = default;
  // `weights` has one row for each output.
  ByteLinear(std::span<const float> weights, std::span<const float> bias);

  void apply(std::span<const float> x, std::span<float> y) const;

 private:
  size_t inputs_ = 0;
  std::vector<float> balance_;  // for each input: it is multiplied by this, and its weights are divided
  std::vector<int8_t, boost::alignment::aligned_allocator<int8_t, 64>> panels_;
  std::vector<float> scales_, sums_, bias_;  // for each output; a sum is that of its rounded weights
};

struct LayerNorm {
  std::span<const float> gain, bias;
  float epsilon = 0;
};

// x = norm(x + addend), row by row.
void add_and_normalise(const LayerNorm& norm, std::span<const float> addend, std::span<float> x);

float dot_product(const float* a, const float* b, size_t size);

void gelu(std::span<float> x);

// Self-attention among the `tokens` rows of one text. The results replace the queries.
void attend(float* queries, const float* keys, const float* values, size_t tokens, size_t width, size_t heads);

}  // namespace mkb

#include "learners/encoder/layers.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <numeric>

#ifdef __x86_64__
#include <immintrin.h>
#endif

// Compiles a function's loops for AVX-512 and AVX2 too, and picks the version at start. ThreadSanitizer has not started
// by then, and would crash.
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__) && !defined(__clang__)
#define MKB_VECTORISED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define MKB_VECTORISED
#endif

namespace mkb {
namespace {

// A panel holds the weights of kPanel outputs: for each run of kRun inputs, that run of each output in turn.
constexpr size_t kPanel = 32;
constexpr size_t kRun = 4;
constexpr size_t kTileRows = 4;
struct alignas(64) Tile : std::array<std::array<int32_t, kPanel>, kTileRows> {};

void multiply_portably(const uint8_t* rows, const int8_t* panel, size_t inputs, Tile& tile) {
  tile = {};
  for (size_t k = 0; k < inputs; k += kRun, panel += kPanel * kRun) {
    for (size_t row = 0; row < kTileRows; ++row) {
      for (size_t column = 0; column < kPanel; ++column) {
        for (size_t i = 0; i < kRun; ++i) tile[row][column] += rows[row * inputs + k + i] * panel[column * kRun + i];
      }
    }
  }
}

#ifdef __x86_64__
// Adds four products in 16 bits before widening them, which saves a quarter of the multiplications. See weight_step.
__attribute__((target("avx2"))) void multiply_avx2(const uint8_t* rows, const int8_t* panel, size_t inputs,
                                                   Tile& tile) {
  const __m256i ones = _mm256_set1_epi16(1);
  for (size_t part = 0; part < 4; part += 2) {
    const auto* weights = reinterpret_cast<const __m256i*>(panel) + part;
    __v8si sums[kTileRows][2] = {};  // as __m256i, GCC would keep each sum in two registers
    for (size_t k = 0; k < inputs; k += 2 * kRun, weights += 8) {
      for (size_t row = 0; row < kTileRows; ++row) {
        const __m256i first = _mm256_broadcastd_epi32(_mm_loadu_si32(rows + row * inputs + k));
        const __m256i second = _mm256_broadcastd_epi32(_mm_loadu_si32(rows + row * inputs + k + kRun));
        for (size_t half = 0; half < 2; ++half) {
          const __m256i narrow = _mm256_add_epi16(_mm256_maddubs_epi16(first, weights[half]),
                                                  _mm256_maddubs_epi16(second, weights[4 + half]));
          sums[row][half] += reinterpret_cast<__v8si>(_mm256_madd_epi16(narrow, ones));
        }
      }
    }
    for (size_t row = 0; row < kTileRows; ++row) {
      for (size_t half = 0; half < 2; ++half)
        reinterpret_cast<__v8si*>(tile[row].data())[part + half] = sums[row][half];
    }
  }
}

__attribute__((target("avx512vnni"))) void multiply_vnni(const uint8_t* rows, const int8_t* panel, size_t inputs,
                                                         Tile& tile) {
  const auto* weights = reinterpret_cast<const __m512i*>(panel);
  __v16si sums[kTileRows][2] = {};
  for (size_t k = 0; k < inputs; k += kRun, weights += 2) {
    for (size_t row = 0; row < kTileRows; ++row) {
      const __m512i run = _mm512_set1_epi32(_mm_cvtsi128_si32(_mm_loadu_si32(rows + row * inputs + k)));
      for (size_t half = 0; half < 2; ++half) {
        sums[row][half] = reinterpret_cast<__v16si>(
            _mm512_dpbusd_epi32(reinterpret_cast<__m512i>(sums[row][half]), run, weights[half]));
      }
    }
  }
  for (size_t row = 0; row < kTileRows; ++row) {
    for (size_t half = 0; half < 2; ++half) reinterpret_cast<__v16si*>(tile[row].data())[half] = sums[row][half];
  }
}
#endif

// All three give the same whole numbers.
auto fastest_multiply() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512vnni")) return multiply_vnni;
  if (__builtin_cpu_supports("avx2")) return multiply_avx2;
#endif
  return multiply_portably;
}

// The finest step at which no 16-bit sum in multiply_avx2 can overflow. Its four inputs are at most 255, so its weights
// of one sign may add up to 128, of which rounding may take 2.
MKB_VECTORISED float weight_step(const float* weights, size_t inputs) {
  float largest = 1e-20F;
  for (size_t k = 0; k < inputs; k += 2 * kRun) {
    for (size_t pair = 0; pair < kRun; pair += 2) {
      const float* w = weights + k + pair;
      const float sum = w[0] + w[1] + w[kRun] + w[kRun + 1];
      const float size = std::abs(w[0]) + std::abs(w[1]) + std::abs(w[kRun]) + std::abs(w[kRun + 1]);
      largest = std::max(largest, (size + std::abs(sum)) / 2);
    }
  }
  return largest / 126;
}

// For each input, the square root of its weights' typical size. Moving that factor from the weights to the input halves
// the worst rounding error, since the inputs that grow very large have small weights.
MKB_VECTORISED std::vector<float> balance_of(std::span<const float> weights, size_t inputs) {
  std::vector<float> balance(inputs, 1e-12F);
  for (size_t row = 0; row < weights.size(); row += inputs) {
    for (size_t k = 0; k < inputs; ++k) balance[k] += weights[row + k] * weights[row + k];
  }
  for (float& value : balance) value = std::sqrt(std::sqrt(value));
  return balance;
}

MKB_VECTORISED void scale_row(const float* row, std::span<const float> factors, float* __restrict scaled) {
  for (size_t k = 0; k < factors.size(); ++k) scaled[k] = row[k] * factors[k];
}

// Returns the sum of the rounded weights.
MKB_VECTORISED int round_weights(const float* weights, size_t inputs, float step, int8_t* __restrict rounded) {
  int sum = 0;
  for (size_t k = 0; k < inputs; ++k) {
    const int weight = static_cast<int>(weights[k] / step + 128.5F) - 128;
    rounded[k] = static_cast<int8_t>(weight);
    sum += weight;
  }
  return sum;
}

struct RowScale {
  float offset = 0, step = 0;  // a byte stands for offset + byte * step
};

MKB_VECTORISED RowScale round_row(const float* x, size_t inputs, uint8_t* __restrict bytes) {
  float low = x[0], high = x[0];
  for (size_t k = 0; k < inputs; ++k) {
    low = std::fmin(low, x[k]);
    high = std::fmax(high, x[k]);
  }
  const float step = std::max(high - low, 1e-20F) / 255;
  // NOLINTNEXTLINE(bugprone-incorrect-roundings): never negative
  for (size_t k = 0; k < inputs; ++k) bytes[k] = static_cast<uint8_t>(static_cast<int>((x[k] - low) / step + 0.5F));
  return {low, step};
}

MKB_VECTORISED void store_tile(const Tile& tile, size_t rows, const RowScale* row_scales, const float* scales,
                               const float* sums, const float* bias, float* __restrict y, size_t outputs) {
  for (size_t row = 0; row < rows; ++row, y += outputs) {
    const auto [offset, step] = row_scales[row];
#pragma GCC unroll 1  // keeps it a loop until it has been vectorised
    for (size_t i = 0; i < kPanel; ++i) y[i] = (tile[row][i] * step + sums[i] * offset) * scales[i] + bias[i];
  }
}

// Past this the vector exponential takes a slow path, and the result no longer matters.
constexpr float kExponentLimit = 60;

}  // namespace

ByteLinear::ByteLinear(std::span<const float> weights, std::span<const float> bias)
    : inputs_(weights.size() / bias.size()),
      balance_(balance_of(weights, inputs_)),
      panels_(weights.size()),
      bias_(bias.begin(), bias.end()) {
  std::vector<float> inverse(inputs_), row(inputs_);
  std::ranges::transform(balance_, inverse.begin(), [](float factor) { return 1 / factor; });
  std::vector<int8_t> rounded(inputs_);
  for (size_t output = 0; output < bias.size(); ++output) {
    scale_row(&weights[output * inputs_], inverse, row.data());
    scales_.push_back(weight_step(row.data(), inputs_));
    sums_.push_back(round_weights(row.data(), inputs_, scales_.back(), rounded.data()));
    int8_t* column = &panels_[output / kPanel * kPanel * inputs_ + output % kPanel * kRun];
    for (size_t k = 0; k < rounded.size(); k += kRun) std::memcpy(column + k * kPanel, &rounded[k], kRun);
  }
}

void ByteLinear::apply(std::span<const float> x, std::span<float> y) const {
  const size_t rows = x.size() / inputs_, outputs = bias_.size();
  std::vector<uint8_t> bytes((rows + kTileRows - 1) * inputs_);
  std::vector<RowScale> row_scales(rows);
  std::vector<float> balanced(inputs_);
  for (size_t row = 0; row < rows; ++row) {
    scale_row(&x[row * inputs_], balance_, balanced.data());
    row_scales[row] = round_row(balanced.data(), inputs_, &bytes[row * inputs_]);
  }

  const auto multiply = fastest_multiply();
  Tile tile;
  for (size_t column = 0; column < outputs; column += kPanel) {
    for (size_t row = 0; row < rows; row += kTileRows) {
      multiply(&bytes[row * inputs_], &panels_[column * inputs_], inputs_, tile);
      store_tile(tile, std::min(kTileRows, rows - row), &row_scales[row], &scales_[column], &sums_[column],
                 &bias_[column], &y[row * outputs + column], outputs);
    }
  }
}

MKB_VECTORISED void add_and_normalise(const LayerNorm& norm, std::span<const float> addend, std::span<float> x) {
  const size_t width = norm.gain.size();
  for (size_t start = 0; start < x.size(); start += width) {
    float* __restrict row = &x[start];
    float sum = 0, squares = 0;
    for (size_t i = 0; i < width; ++i) sum += row[i] += addend[start + i];
    const float mean = sum / width;
    for (size_t i = 0; i < width; ++i) squares += (row[i] - mean) * (row[i] - mean);
    const float scale = 1 / std::sqrt(squares / width + norm.epsilon);
    for (size_t i = 0; i < width; ++i) row[i] = (row[i] - mean) * scale * norm.gain[i] + norm.bias[i];
  }
}

MKB_VECTORISED float dot_product(const float* a, const float* b, size_t size) {
  return std::inner_product(a, a + size, b, 0.0F);
}

// The usual tanh form, which is within 0.0005 of the exact one.
MKB_VECTORISED void gelu(std::span<float> x) {
  for (float& value : x) {
    const float exponent = -value * (1.5957691F + 0.0713548F * value * value);
    value /= 1 + std::exp(std::min(std::max(exponent, -kExponentLimit), kExponentLimit));
  }
}

MKB_VECTORISED void attend(float* queries, const float* keys, const float* values, size_t tokens, size_t width,
                           size_t heads) {
  const size_t head_width = width / heads;
  const float scale = 1 / std::sqrt(static_cast<float>(head_width));
  std::vector<float> weights(tokens * tokens);
  for (size_t head = 0; head < width; head += head_width) {
    for (size_t query = 0; query < tokens; ++query) {
      float* __restrict scores = &weights[query * tokens];
      float largest = -1e30F;
      for (size_t key = 0; key < tokens; ++key) {
        float score = 0;
        for (size_t block = head; block < head + head_width; block += kLayerBlock) {
          const float *q = queries + query * width + block, *k = keys + key * width + block;
          for (size_t i = 0; i < kLayerBlock; ++i) score += q[i] * k[i];
        }
        scores[key] = score;
        largest = std::max(largest, score);
      }
      for (size_t key = 0; key < tokens; ++key) scores[key] -= largest;
    }
    for (float& weight : weights) weight = std::exp(std::max(weight * scale, -kExponentLimit));
    for (size_t query = 0; query < tokens; ++query) {
      for (size_t block = head; block < head + head_width; block += kLayerBlock) {
        float total = 0, mixed[kLayerBlock] = {};
        for (size_t key = 0; key < tokens; ++key) {
          const float weight = weights[query * tokens + key], *value = values + key * width + block;
          total += weight;
          for (size_t i = 0; i < kLayerBlock; ++i) mixed[i] += weight * value[i];
        }
        for (size_t i = 0; i < kLayerBlock; ++i) queries[query * width + block + i] = mixed[i] / total;
      }
    }
  }
}

}  // namespace mkb

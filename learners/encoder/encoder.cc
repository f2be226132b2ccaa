#include "learners/encoder/encoder.h"

#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <mutex>
#include <thread>

#include "learners/encoder/bert.h"
#include "schema/error.h"
#include "schema/parallel.h"

namespace mkb {
namespace {

constexpr size_t kCacheBytes = 60 << 20;
constexpr size_t kBatchTokens = 80;  // enough to pay for reading the weights, and few enough to stay in a core's cache

// Where each batch starts, and then the end. They are of about one size, and each core gets as many.
std::vector<size_t> batch_bounds(const std::vector<std::vector<int>>& texts) {
  static const size_t cores = std::max(1U, std::thread::hardware_concurrency());
  size_t total = 0;
  for (const auto& text : texts) total += text.size();
  const size_t batches = (total / (cores * kBatchTokens) + 1) * cores;
  std::vector<size_t> bounds;
  for (size_t i = 0, done = 0; i < texts.size(); done += texts[i++].size()) {
    if (bounds.empty() || (done + texts[i].size() / 2) * batches >= total * bounds.size()) bounds.push_back(i);
  }
  bounds.push_back(texts.size());
  return bounds;
}

}  // namespace

// Keeps what was used in this generation or the last. A generation ends when it fills half of the room.
class VectorCache {
 public:
  bool read(uint64_t key, std::span<float> vector) {
    const std::lock_guard lock(mutex_);
    if (const auto found = young_.find(key); found != young_.end()) {
      std::ranges::copy(found->second, vector.begin());
      return true;
    }
    const auto found = old_.find(key);
    if (found == old_.end()) return false;
    std::ranges::copy(found->second, vector.begin());
    old_.erase(found);
    keep(key, vector);
    return true;
  }

  void write(uint64_t key, std::span<const float> vector) {
    const std::lock_guard lock(mutex_);
    keep(key, vector);
  }

 private:
  void keep(uint64_t key, std::span<const float> vector) {
    if (young_.size() * vector.size_bytes() >= kCacheBytes / 2) old_ = std::exchange(young_, {});
    young_.try_emplace(key, vector.begin(), vector.end());
  }

  std::mutex mutex_;
  boost::unordered_flat_map<uint64_t, std::vector<float>> young_, old_;
};

struct Encoder::Parts {
  explicit Parts(const std::filesystem::path& folder) : bert(folder), name(canonical(folder).filename()) {}

  Bert bert;
  std::string name;
  VectorCache cache;
};

Encoder::Encoder(const std::filesystem::path& folder) try : parts_(std::make_unique<Parts>(folder)) {
} catch (const std::exception& error) {
  throw Error(Fault::invalid, fmt::format("{} holds no usable sentence encoder: {}. Name a folder with a BERT's "
                                          "config.json, vocab.txt and model.safetensors.",
                                          folder.string(), error.what()));
}

Encoder::~Encoder() = default;

const std::string& Encoder::name() const { return parts_->name; }

size_t Encoder::dimensions() const { return parts_->bert.width(); }

std::vector<float> Encoder::encode(std::span<const Sentence> sentences) const {
  const size_t width = dimensions();
  std::vector<float> vectors(sentences.size() * width);
  const auto vector_of = [&](size_t sentence) { return std::span(vectors).subspan(sentence * width, width); };

  // For each distinct text that is not in the cache: its tokens, its key and the sentences that have it.
  std::vector<std::vector<int>> texts;
  std::vector<uint64_t> keys;
  boost::unordered_flat_map<uint64_t, std::vector<size_t>> waiting;
  for (size_t i = 0; i < sentences.size(); ++i) {
    const auto& [text, max_tokens] = sentences[i];
    const uint64_t key = XXH3_64bits_withSeed(text.data(), text.size(), XXH3_64bits(&max_tokens, sizeof max_tokens));
    if (parts_->cache.read(key, vector_of(i))) continue;
    if (!waiting.contains(key)) {
      texts.push_back(parts_->bert.tokens(text, max_tokens));
      keys.push_back(key);
    }
    waiting[key].push_back(i);
  }

  const std::vector<size_t> bounds = batch_bounds(texts);
  parallel_for(bounds.size() - 1, [&](size_t batch) {
    const size_t first = bounds[batch], count = bounds[batch + 1] - first;
    const std::vector<float> embedded = parts_->bert.embed(std::span(texts).subspan(first, count));
    for (size_t i = 0; i < count; ++i) {
      const auto vector = std::span(embedded).subspan(i * width, width);
      parts_->cache.write(keys[first + i], vector);
      for (const size_t sentence : waiting.at(keys[first + i])) std::ranges::copy(vector, vector_of(sentence).begin());
    }
  });
  return vectors;
}

}  // namespace mkb

// A sentence encoder (a BERT with mean pooling) that runs on the CPU. Safe to call from many threads.
// A text's vector depends on that text alone: not on the batch, the thread or the cache.
#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace mkb {

struct Sentence {
  std::string text;
  int max_tokens = 64;  // it is cut here, counting the two that frame it
};

class Encoder {
 public:
  // The folder is laid out as on the model hub. Throws Error if it holds no usable model.
  explicit Encoder(const std::filesystem::path& folder);
  ~Encoder();

  const std::string& name() const;  // that of the folder, with links followed
  size_t dimensions() const;

  // One vector of length 1 for each sentence, end to end. Recent ones are kept in a bounded cache.
  std::vector<float> encode(std::span<const Sentence> sentences) const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace mkb

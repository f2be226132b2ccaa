// A BERT with mean pooling, read from a folder laid out as on the model hub. Immutable, so safe across threads.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "learners/encoder/layers.h"
#include "learners/encoder/wordpiece.h"

namespace mkb {

class Bert {
 public:
  // Throws, naming the cause, if the folder holds no such model. Its weights stay mapped: replace them only by
  // renaming.
  explicit Bert(const std::filesystem::path& folder);
  ~Bert();

  size_t width() const { return width_; }
  std::vector<int> tokens(std::string_view text, int max_tokens) const;

  // One vector of length 1 for each text, end to end. The texts are packed together, with no padding.
  std::vector<float> embed(std::span<const std::vector<int>> texts) const;

 private:
  class Tensors;
  struct Layer {
    ByteLinear query, key, value, merge, widen, narrow;
    LayerNorm after_attention, after_narrowing;
  };

  std::unique_ptr<Tensors> tensors_;
  std::optional<WordPiece> vocabulary_;
  size_t width_ = 0, inner_width_ = 0, heads_ = 0;
  std::span<const float> words_, positions_, segments_;
  LayerNorm after_embedding_;
  std::vector<Layer> layers_;
};

}  // namespace mkb

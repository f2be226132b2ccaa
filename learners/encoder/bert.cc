#include "learners/encoder/bert.h"

#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>
#include <boost/interprocess/file_mapping.hpp>
#include <boost/interprocess/mapped_region.hpp>
#include <cmath>
#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>
#include <numeric>
#include <sstream>

#include "schema/error.h"
#include "schema/parallel.h"

namespace mkb {
namespace {

void require(bool holds, const std::string& otherwise) {
  if (!holds) throw Error(Fault::invalid, otherwise);
}

std::string read_model_file(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  require(file.is_open(), fmt::format("{} cannot be read", path.filename().string()));
  std::ostringstream text;
  text << file.rdbuf();
  return std::move(text).str();
}

// A file that is absent leaves every setting at its default.
nlohmann::json optional_settings(const std::filesystem::path& path) {
  return exists(path) ? nlohmann::json::parse(read_model_file(path)) : nlohmann::json::object();
}

WordPiece::Options tokeniser_options(const std::filesystem::path& folder) {
  nlohmann::json settings = optional_settings(folder / "tokenizer_config.json");
  const bool lower_case = settings.value("do_lower_case", true);
  const nlohmann::json accents = settings["strip_accents"];
  return {lower_case, accents.is_null() ? lower_case : accents.get<bool>(),
          settings.value("tokenize_chinese_chars", true)};
}

}  // namespace

// A safetensors file: the size of a JSON header in 8 bytes, the header, then the data.
class Bert::Tensors {
 public:
  explicit Tensors(const std::filesystem::path& path) {
    namespace ipc = boost::interprocess;
    uint64_t header_size = 0;
    require(file_size(path) > sizeof header_size, "model.safetensors is empty");
    region_ = ipc::mapped_region(ipc::file_mapping(path.c_str(), ipc::read_only), ipc::read_only);
    data_ = {static_cast<const char*>(region_.get_address()), region_.get_size()};
    std::memcpy(&header_size, data_.data(), sizeof header_size);
    data_.remove_prefix(sizeof header_size);
    require(header_size <= data_.size(), "model.safetensors is damaged");
    header_ = nlohmann::json::parse(data_.substr(0, header_size));
    data_.remove_prefix(header_size);
  }

  std::span<const float> floats(const std::string& name, const std::vector<size_t>& shape) const {
    const auto tensor = header_.find(name);
    require(tensor != header_.end() && tensor->at("dtype") == "F32" && tensor->at("shape") == shape,
            fmt::format("model.safetensors lacks {} as 32-bit floats in the shape that config.json gives", name));
    const size_t start = tensor->at("data_offsets").at(0);
    const size_t count = std::reduce(shape.begin(), shape.end(), size_t{1}, std::multiplies());
    require(start <= data_.size() && count <= (data_.size() - start) / sizeof(float), "model.safetensors is cut short");
    require(reinterpret_cast<uintptr_t>(&data_[start]) % alignof(float) == 0, "model.safetensors is not aligned");
    return {reinterpret_cast<const float*>(&data_[start]), count};
  }

  // Gives back the pages read so far; those still needed come back when they are touched.
  void release() const { madvise(region_.get_address(), region_.get_size(), MADV_DONTNEED); }

 private:
  boost::interprocess::mapped_region region_;
  std::string_view data_;
  nlohmann::json header_;
};

Bert::Bert(const std::filesystem::path& folder) {
  const auto config = nlohmann::json::parse(read_model_file(folder / "config.json"));
  require(config.value("model_type", "") == "bert" && config.value("hidden_act", "gelu").starts_with("gelu") &&
              config.value("position_embedding_type", "absolute") == "absolute",
          "it is not a BERT with GELU and absolute positions");
  require(optional_settings(folder / "1_Pooling/config.json").value("pooling_mode_mean_tokens", true),
          "it does not use mean pooling");
  const auto count = [&](const char* name) {
    const int value = config.at(name);
    require(value > 0, fmt::format("{} is not positive", name));
    return static_cast<size_t>(value);
  };
  width_ = count("hidden_size");
  inner_width_ = count("intermediate_size");
  heads_ = count("num_attention_heads");
  require(width_ % (heads_ * kLayerBlock) == 0 && inner_width_ % kLayerBlock == 0,
          fmt::format("the widths of its heads and layers are not multiples of {}", kLayerBlock));
  vocabulary_.emplace(read_model_file(folder / "vocab.txt"), tokeniser_options(folder));
  require(vocabulary_->size() <= count("vocab_size"), "vocab.txt has more lines than vocab_size");

  tensors_ = std::make_unique<Tensors>(folder / "model.safetensors");
  const auto embeddings = [&](const char* kind, const char* rows) {
    return tensors_->floats(fmt::format("embeddings.{}_embeddings.weight", kind), {count(rows), width_});
  };
  const auto norm = [&](const std::string& name) {
    return LayerNorm{tensors_->floats(name + ".LayerNorm.weight", {width_}),
                     tensors_->floats(name + ".LayerNorm.bias", {width_}), config.value("layer_norm_eps", 1e-12F)};
  };
  const auto linear = [&](const std::string& name, size_t outputs, size_t inputs) {
    return ByteLinear(tensors_->floats(name + ".weight", {outputs, inputs}),
                      tensors_->floats(name + ".bias", {outputs}));
  };
  words_ = embeddings("word", "vocab_size");
  positions_ = embeddings("position", "max_position_embeddings");
  require(positions_.size() > 2 * width_, "it has too few positions");
  segments_ = embeddings("token_type", "type_vocab_size");
  after_embedding_ = norm("embeddings");
  layers_.resize(count("num_hidden_layers"));
  parallel_for(layers_.size(), [&](size_t i) {
    const std::string layer = fmt::format("encoder.layer.{}.", i);
    layers_[i] = {linear(layer + "attention.self.query", width_, width_),
                  linear(layer + "attention.self.key", width_, width_),
                  linear(layer + "attention.self.value", width_, width_),
                  linear(layer + "attention.output.dense", width_, width_),
                  linear(layer + "intermediate.dense", inner_width_, width_),
                  linear(layer + "output.dense", width_, inner_width_),
                  norm(layer + "attention.output"),
                  norm(layer + "output")};
  });
  tensors_->release();
}

Bert::~Bert() = default;

std::vector<int> Bert::tokens(std::string_view text, int max_tokens) const {
  return vocabulary_->tokens(text, std::min<size_t>(std::max(max_tokens, 2), positions_.size() / width_));
}

std::vector<float> Bert::embed(std::span<const std::vector<int>> texts) const {
  size_t rows = 0;
  for (const auto& text : texts) rows += text.size();
  std::vector<float> x, change;
  x.reserve(rows * width_);
  change.reserve(rows * width_);
  for (const auto& text : texts) {
    for (const int token : text) {
      const auto word = words_.subspan(token * width_, width_);
      std::ranges::transform(word, segments_, std::back_inserter(x), std::plus());
    }
    change.insert(change.end(), positions_.begin(), positions_.begin() + text.size() * width_);
  }
  add_and_normalise(after_embedding_, change, x);

  // Attention and the feed-forward step take turns with one buffer, so that the work stays in the processor's cache.
  std::vector<float> buffer(rows * std::max(inner_width_, 3 * width_));
  const auto part = [&](size_t i) { return std::span(buffer).subspan(i * x.size(), x.size()); };
  const std::span queries = part(0), keys = part(1), values = part(2),
                  inner = std::span(buffer).first(rows * inner_width_);
  for (const Layer& layer : layers_) {
    layer.query.apply(x, queries);
    layer.key.apply(x, keys);
    layer.value.apply(x, values);
    for (size_t start = 0; const auto& text : texts) {
      attend(&queries[start], &keys[start], &values[start], text.size(), width_, heads_);
      start += text.size() * width_;
    }
    layer.merge.apply(queries, change);
    add_and_normalise(layer.after_attention, change, x);
    layer.widen.apply(x, inner);
    gelu(inner);
    layer.narrow.apply(inner, change);
    add_and_normalise(layer.after_narrowing, change, x);
  }

  std::vector<float> vectors(texts.size() * width_);
  const float* row = x.data();
  for (size_t i = 0; i < texts.size(); ++i) {
    const auto sum = std::span(vectors).subspan(i * width_, width_);
    for (size_t left = texts[i].size(); left > 0; --left, row += width_) {
      std::transform(sum.begin(), sum.end(), row, sum.begin(), std::plus());
    }
    const float length = std::sqrt(dot_product(sum.data(), sum.data(), width_));
    for (float& value : sum) value /= length;
  }
  return vectors;
}

}  // namespace mkb

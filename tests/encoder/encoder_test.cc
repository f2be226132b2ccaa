#include "learners/encoder/encoder.h"

#include <gmock/gmock.h>
#include <unistd.h>

#include <fstream>
#include <nlohmann/json.hpp>
#include <numeric>
#include <random>

#include "learners/encoder/bert.h"
#include "schema/error.h"

namespace mkb {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

// Tokens from Hugging Face's tokenizers, and vectors (in thousandths) from ONNX Runtime on the float model.
nlohmann::json reference() {
  return nlohmann::json::parse(std::ifstream(MKB_SOURCE_DIR "/tests/encoder/reference.json"));
}

double dot(std::span<const float> a, std::span<const float> b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

TEST(Encoder, AgreesWithTheReference) {
  const Bert bert(MKB_ENCODER_DIR);
  const Encoder encoder(MKB_ENCODER_DIR);
  EXPECT_EQ(encoder.name(), "all-MiniLM-L6-v2");
  for (const auto& example : reference()) {
    const Sentence sentence{example["text"]};
    const std::vector<float> expected = example["vector"], vector = encoder.encode({&sentence, 1});
    EXPECT_EQ(bert.tokens(sentence.text, sentence.max_tokens), example["tokens"].get<std::vector<int>>());
    ASSERT_EQ(vector.size(), encoder.dimensions());
    EXPECT_NEAR(dot(vector, vector), 1, 1e-4);
    EXPECT_GT(dot(vector, expected) / std::sqrt(dot(expected, expected)), 0.993) << sentence.text;
  }
}

TEST(Encoder, AVectorDependsOnNeitherTheBatchNorTheCache) {
  std::vector<Sentence> batch;
  for (const int max_tokens : {64, 3, 64}) {
    for (const auto& example : reference()) batch.push_back({example["text"], max_tokens});
  }
  const Encoder together(MKB_ENCODER_DIR);
  const Bert alone(MKB_ENCODER_DIR);
  std::vector<float> expected;
  for (const auto& [text, max_tokens] : batch) {
    std::ranges::copy(alone.embed({{alone.tokens(text, max_tokens)}}), std::back_inserter(expected));
  }
  EXPECT_TRUE(together.encode(batch) == expected);
  EXPECT_TRUE(together.encode(batch) == expected);
  EXPECT_TRUE(together.encode({}).empty());
}

TEST(WordPiece, TakesTheLongestPiecesAndTreatsMarkersAsText) {
  const WordPiece pieces("[UNK]\n[CLS]\n[SEP]\nship\n##to\n##t\n[\n]\nsep\n", {});
  EXPECT_THAT(pieces.tokens("ShipTo shipx", 64), ElementsAre(1, 3, 4, 0, 2));
  EXPECT_THAT(pieces.tokens("[SEP]", 64), ElementsAre(1, 6, 8, 7, 2));
  EXPECT_THAT(pieces.tokens("shipto shipto", 3), ElementsAre(1, 3, 2));
  EXPECT_THAT(pieces.tokens("sh\xffip", 64), ElementsAre(1, 3, 2));
}

TEST(ByteLinear, DoesNotOverflowOnTheLargestInputsAndWeights) {
  constexpr size_t kSize = 64;
  std::mt19937 random(1);
  std::vector<float> weights(kSize * kSize), bias(kSize, 0.5F), x(kSize, 1), y(kSize);
  for (size_t i = 0; i < weights.size(); ++i) weights[i] = i < kSize || (i >= 2 * kSize && random() % 2 == 0) ? 1 : -1;
  x[0] = 0;  // so that all the rest are the byte 255
  ByteLinear(weights, bias).apply(x, y);
  for (size_t i = 0; i < kSize; ++i) EXPECT_NEAR(y[i], dot(x, std::span(weights).subspan(i * kSize, kSize)) + 0.5, 1.1);
}

TEST(Encoder, NamesWhatIsWrongWithAFolder) {
  const fs::path folder = fs::path(testing::TempDir()) / ("mkb-encoder-" + std::to_string(getpid()));
  const fs::path model = MKB_ENCODER_DIR;
  const auto load = [&] { const Encoder encoder(folder); };
  fs::create_directories(folder);
  EXPECT_THAT(load, ThrowsMessage<Error>(HasSubstr("config.json cannot be read")));
  std::ofstream(folder / "config.json") << R"({"model_type": "mpnet"})";
  EXPECT_THAT(load, ThrowsMessage<Error>(HasSubstr("not a BERT")));

  fs::copy(model / "config.json", folder, fs::copy_options::overwrite_existing);
  fs::copy(model / "vocab.txt", folder);
  std::string start(1 << 16, '\0');
  std::ifstream(model / "model.safetensors").read(start.data(), std::ssize(start));
  std::ofstream(folder / "model.safetensors") << start;
  EXPECT_THAT(load, ThrowsMessage<Error>(HasSubstr("cut short")));
  fs::remove_all(folder);
}

}  // namespace
}  // namespace mkb

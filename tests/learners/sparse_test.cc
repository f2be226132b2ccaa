// The sparse, indexed and pruned computations against the plain ones.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "mkb/memory/derived.h"
#include "mkb/memory/gather.h"
#include "tests/matching/invented.h"

namespace mkb {
namespace {

constexpr uint32_t kDimensions = 12;

double dense_similarity(const Interpretation& a, const Interpretation& b, float threshold) {
  std::array<std::array<double, 2>, kDimensions> dense{};
  for (const auto [dimension, strength] : a) dense.at(dimension)[0] = strength;
  for (const auto [dimension, strength] : b) dense.at(dimension)[1] = strength;
  double distance = 0;
  double squares = 0;
  for (const auto [p, q] : dense) {
    if (std::max(p, q) <= threshold) continue;
    distance += std::abs(p - q) * std::max(p, q);
    squares += std::max(p, q) * std::max(p, q);
  }
  return squares == 0 ? 0 : 1 - distance / squares;
}

TEST(Interpretations, SparseSimilaritiesAreTheDenseFormulas) {
  std::mt19937 random(1);
  std::vector<Interpretation> vectors(80);
  for (Interpretation& vector : vectors) {
    for (size_t left = random() % 9; left > 0; --left) {
      const float strength = random() % 8 == 0 ? kSignificantBelief : static_cast<float>(1 + random() % 100) / 100;
      vector.push_back({static_cast<uint32_t>(random() % kDimensions), strength});
    }
    settle(vector);
  }
  for (const Measure measure : {Measure::awd, Measure::aswd}) {
    const Scores found = InterpretationIndex(vectors, measure).similarities(vectors);
    for (int a = 0; a < found.rows(); ++a) {
      for (int b = 0; b < found.cols(); ++b) {
        ASSERT_NEAR(found(a, b),
                    dense_similarity(vectors[a], vectors[b], measure == Measure::awd ? 0 : kSignificantBelief), 1e-4)
            << a << " and " << b;
      }
    }
  }
}

class Index : public testing::Test {
 protected:
  // Each document has a term of its own, and a few that many have.
  Index() {
    std::mt19937 random(2);
    for (uint32_t id = 0; id < 300; ++id) {
      std::vector<Feature> terms = {{1000 + id, 1}};
      for (int i = 0; i < 4; ++i) terms.push_back({static_cast<Term>(random() % 40), 1});
      documents.push_back(make_bag(terms, 10));
      index.add(posting(id), documents[id]);
    }
    index.settle();
  }

  static Postings::Posting posting(uint32_t id) { return {mix_terms(1, id), id}; }

  static constexpr size_t kAll = 100'000;
  std::vector<std::vector<Feature>> documents;
  Postings index;
};

TEST_F(Index, FindsExactlyTheDocumentsThatShareATerm) {
  for (const auto& query : std::span(documents).first(30)) {
    std::vector<uint32_t> expected;
    for (uint32_t id = 0; id < documents.size(); ++id) {
      if (affinity(query, documents[id]) > 0) expected.push_back(id);
    }
    std::vector<uint32_t> found = index.find(query, kAll, kAll);
    EXPECT_EQ(index.find(query, 5, kAll), std::vector(found.begin(), found.begin() + 5));
    std::ranges::sort(found);
    EXPECT_EQ(found, expected);
  }
}

TEST_F(Index, FindsTheBestDocumentOnASmallBudget) {
  for (uint32_t id = 0; id < documents.size(); ++id) {
    EXPECT_EQ(index.find(documents[id], 1, kAll).at(0), id);
    EXPECT_THAT(index.find(documents[id], 5, 20), testing::Contains(id));
    EXPECT_LE(index.find(documents[id], kAll, 20).size(), 20);
  }
}

TEST_F(Index, IsTheSameWhateverCameAndWent) {
  Postings other;
  for (uint32_t id = 300; id-- > 0;) {
    if (id % 3 != 0) other.add(posting(id), documents[id]);
    if (id % 3 == 0) index.remove(posting(id), documents[id]);
  }
  other.settle();
  index.settle();
  for (const auto& query : documents) ASSERT_EQ(index.find(query, 10, 30), other.find(query, 10, 30));
}

class Pruning : public testing::Test {
 protected:
  Pruning() {
    add(crm());
    for (unsigned number = 0; number < 20; ++number) {
      const Source source = crm_source(number);
      corpus.add_link(make_link(add(source.schema), corpus.find("crm")->profile, {source.truth}));
      add(weather(fmt::format("weather{}", number)));
    }
    corpus.settle();
  }

  std::shared_ptr<const SchemaProfile> add(const Schema& schema) {
    auto profile = std::make_shared<SchemaProfile>(profile_schema(schema));
    corpus.add_schema(profile);
    return profile;
  }

  static std::shared_ptr<const SchemaProfile> unseen(unsigned number) {
    return std::make_shared<const SchemaProfile>(profile_schema(crm_source(number).schema));
  }

  Corpus corpus;
};

TEST_F(Pruning, CopiesOfAColumnShareOneEntryAndOneProfile) {
  Schema copy = weather("weather0");
  copy.id = "copy";
  const auto profile = add(copy);
  const Stored* original = corpus.find("weather0");
  EXPECT_EQ(&corpus.entry_of({corpus.find("copy"), 1}), &corpus.entry_of({original, 1}));
  EXPECT_EQ(profile->profiles[1], original->profile->profiles[1]);
  EXPECT_NE(&corpus.entry_of({corpus.find("weather1"), 1}), &corpus.entry_of({original, 1}));
}

TEST_F(Pruning, TheNearestEnsemblesPickTheTargetsThatAllOfThemDo) {
  for (unsigned number = 40; number < 43; ++number) {
    const MatchInput input = gather_input(corpus, unseen(number), unseen(number + 10));
    const auto scores_of = [](const Interpretations& seen) {
      return InterpretationIndex(seen.targets, Measure::aswd).similarities(seen.sources);
    };
    const Scores pruned = scores_of(interpret(corpus, input, usual_meta_weights()));
    const Scores all = scores_of(interpret(corpus, input, usual_meta_weights(), 10'000));
    int compared = 0;
    for (int s = 0; s < all.rows(); ++s) {
      int expected = 0;
      int found = 0;
      if (all.row(s).maxCoeff(&expected) < 0.1F) continue;
      pruned.row(s).maxCoeff(&found);
      EXPECT_EQ(found, expected) << input.source->paths[s];
      ++compared;
    }
    EXPECT_GE(compared, 7);
  }
}

TEST_F(Pruning, TheIndexFindsTheElementThatAScanOfAllFindsLikest) {
  std::vector<Item> items;
  std::vector<std::string> paths;
  for (const auto& [id, stored] : corpus.schemas()) {
    std::ranges::copy(stored.profile->items(), std::back_inserter(items));
    std::ranges::copy(stored.profile->paths, std::back_inserter(paths));
  }
  const auto source = unseen(44);
  const Scores alike = likeness(predict_all({items}, source->items()));
  for (int s = 0; s < source->size(); ++s) {
    int likest = 0;
    alike.row(s).maxCoeff(&likest);
    std::vector<std::string> found;
    for (const Entry* entry : corpus.entries_like(source->item(s), Corpus::Among::all, kNearestEntries)) {
      found.push_back(entry->first().schema->profile->paths[entry->first().element]);
    }
    EXPECT_THAT(found, testing::Contains(paths[likest]));
  }
}

}  // namespace
}  // namespace mkb

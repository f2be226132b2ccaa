// A Memory with the little that its owner does for it, and ways to read its answers.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "mkb/memory/memory.h"
#include "schema/error.h"
#include "tests/matching/invented.h"

namespace mkb {

using testing::AllOf;
using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::UnorderedElementsAre;

inline constexpr Method kMethods[] = {Method::automatic, Method::basic, Method::mkb, Method::combination, Method::lsd};

class Known {
 public:
  explicit Known(const ModelOptions& models = {})
      : memory(models, [this](const std::string& id, uint32_t) { return schemas_.at(id); }) {}

  void apply(FactChange change) {
    for (const auto& schema : change.schemas) schemas_[schema->id] = schema;
    Memory::Update update = memory.prepare(std::move(change));
    for (const auto& [key, value] : update.records) {
      if (value) {
        records[key] = *value;
      } else {
        records.erase(key);
      }
    }
    memory.commit(std::move(update));
  }

  void put(const Schema& schema) { apply({.schemas = {std::make_shared<const Schema>(schema)}}); }
  void decide(const Mapping& mapping) { apply({.mappings = {{mapping}}}); }
  void set_domain(const std::string& id, const Domain& domain = {}) { apply({.domains = {{id, domain}}}); }
  void retrain() { apply({.training = memory.train({})}); }

  void learn(const Source& source) {
    put(source.schema);
    decide(source.truth);
  }

  // `crm` as a domain, with so many of its sources confirmed.
  void learn_crm(unsigned sources) {
    put(crm());
    set_domain("crm");
    for (unsigned number = 0; number < sources; ++number) learn(crm_source(number));
  }

  void restore_from(const Known& other, const std::string& domain) {
    schemas_ = other.schemas_;
    records = other.records;
    for (const auto& [key, value] : records) memory.restore(key, value);
    memory.finish_restoring(0, {{domain, {}}});
  }

  // Each of the two is an id, or a schema that is not stored.
  MatchAnswer match(const auto& source, const auto& target, const MatchOptions& options = {}) const {
    return memory.match(ref(source), ref(target), options);
  }

  std::map<std::string, std::string> records;
  Memory memory;

 private:
  static SchemaRef ref(const std::string& id) { return id; }
  static SchemaRef ref(const Schema& schema) { return std::make_shared<const Schema>(schema); }

  std::map<std::string, std::shared_ptr<const Schema>> schemas_;
};

inline ElementMatch row(const MatchAnswer& answer, const std::string& source) {
  return answer.matches.at(std::ranges::find(answer.matches, source, &ElementMatch::source) - answer.matches.begin());
}

inline std::string best(const MatchAnswer& answer, const std::string& source) {
  return row(answer, source).candidates.at(0).target;
}

inline double score(const MatchAnswer& answer, const std::string& source, const std::string& target) {
  for (const Candidate& candidate : row(answer, source).candidates) {
    if (candidate.target == target) return candidate.score;
  }
  return 0;
}

// Each as "/source=/target".
inline std::vector<std::string> proposed(const MatchAnswer& answer, std::optional<Decision> only = {}) {
  std::vector<std::string> pairs;
  for (const ElementMatch& match : answer.matches) {
    if (only && match.decision != only) continue;
    for (const std::string& target : match.targets) pairs.push_back(match.source + "=" + target);
  }
  return pairs;
}

// The source elements whose first candidate is not a true one.
inline std::vector<std::string> misses(const MatchAnswer& answer, const Mapping& truth) {
  std::vector<std::string> missed;
  for (const auto& [source, target] : truth.correspondences) {
    const std::string found = best(answer, source);
    if (!truth.correspondences.contains({source, found})) missed.push_back(fmt::format("{}={}", source, found));
  }
  return missed;
}

inline auto Refused(const std::string& words) { return testing::ThrowsMessage<Error>(HasSubstr(words)); }

// Runs a test with the sentence encoder and without.
class EitherWay : public testing::TestWithParam<bool> {
 protected:
  ModelOptions models{.encoder = GetParam() ? MKB_ENCODER_DIR : ""};
  Known known{models};
};

inline std::string way_name(const testing::TestParamInfo<bool>& info) { return info.param ? "Encoder" : "NoEncoder"; }

// Runs a test with each method.
class EachMethod : public testing::TestWithParam<Method> {
 protected:
  Known known;
  MatchOptions options{.method = GetParam()};
};

inline void PrintTo(Method method, std::ostream* out) {
  *out << std::array{"auto", "basic", "mkb", "combination", "lsd"}.at(static_cast<size_t>(method));
}

}  // namespace mkb

#include "learners/matchers/reasons.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "learners/blocks.h"
#include "learners/text/tokens.h"
#include "schema/path.h"

namespace mkb {
namespace {

constexpr size_t kMostSupport = 3;
constexpr float kLeastSupport = 0.3F;
constexpr size_t kMostClauses = 2;

// What the sentence is made from.
struct Case {
  const Profile& source;
  const Profile& target;
  const Explanation& explanation;
  const Profile* example = nullptr;  // of the first support, where that was confirmed as the target

  double score(const std::string& learner) const {
    const auto found = explanation.learners.find(learner);
    return found == explanation.learners.end() ? 0 : found->second;
  }
};

std::string memory_clause(const Case& pair) {
  if (pair.explanation.support.empty()) return {};
  const Support& support = pair.explanation.support[0];
  if (pair.example == nullptr)
    return fmt::format("both resemble `{}` in `{}`", path_name(support.path), support.schema);
  const bool named = affinity(pair.source.bags[kWords], pair.example->bags[kWords]) > 0.5F;
  return fmt::format("{} `{}` in `{}`, which was confirmed as this field", named ? "named like" : "looks like",
                     path_name(support.path), support.schema);
}

std::string name_clause(const Case& pair) {
  if (pair.source.spelling == pair.target.spelling) return "the names are the same";
  if (pair.source.name == pair.target.name) return fmt::format("both names read as \"{}\"", pair.source.name);
  if (pair.score("name") > 0.3) return fmt::format("\"{}\" is close to \"{}\"", pair.source.name, pair.target.name);
  if (pair.score("spelling") > 0.4) return "the names are spelt alike";
  if (pair.score("text") > 0.3) return "the descriptions and names share words";
  return pair.score("path") > 0.4 ? "the paths share words" : "";
}

std::string value_clause(const Case& pair) {
  const float shared =
      sum_shared(pair.source.bags[kValues], pair.target.bags[kValues], [](float own, float) { return own; });
  if (shared >= 0.4F && !pair.source.numeric)
    return fmt::format("{:.0f}% of the values also occur in the target", 100 * shared);
  for (size_t kind = 0; kind < kKindCount; ++kind) {
    const bool wanted = (pair.target.expected >> kind & 1) != 0 || pair.target.looks[kind] >= 60;
    if (wanted && pair.source.looks[kind] >= 60) {
      return fmt::format("{}% of the values look like {}", pair.source.looks[kind], kind_name(kind));
    }
  }
  if (pair.source.numeric && pair.score("distribution") > 0.5) return "the numbers have a similar range";
  return pair.score("format") > 0.6 ? "the values have the same format" : "";
}

std::string sentence(const Case& pair, double score) {
  std::vector<std::string> clauses = {memory_clause(pair), name_clause(pair), value_clause(pair)};
  if (clauses[0].starts_with("named like") && pair.example->spelling == pair.target.spelling) clauses[1].clear();
  std::erase(clauses, "");
  if (clauses.size() > kMostClauses) clauses.erase(clauses.begin() + 1);
  const auto& evidence = pair.explanation.evidence;
  const auto strongest = std::ranges::max_element(evidence, {}, [](const auto& share) { return share.second; });
  if (clauses.empty() && score > 0.1 && strongest != evidence.end()) {
    if (strongest->first == "meaning") return "the two are close in meaning, though not in spelling";
    if (strongest->first == "context") return "the elements around the two match, and no rival fits better";
    if (strongest->first == "memory") return "earlier mappings point to this field";
  }
  return clauses.empty() ? "little speaks for it" : fmt::format("{}", fmt::join(clauses, "; "));
}

}  // namespace

void explain_answer(const MatchInput& input, const Ranking& ranking, MatchAnswer& answer) {
  const std::vector<Item> sources = input.source->items();
  const std::vector<Item> targets = input.target->items();
  const TrainingSet past(*input.target, input.history.of_target);
  boost::unordered_flat_map<std::string_view, int> places;
  for (int t = 0; t < input.target->size(); ++t) places[input.target->paths[t]] = t;

  for_each_block(sources.size(), targets.size() + past.items.size(), [&](int first, int count) {
    const auto queries = std::span(sources).subspan(first, count);
    const Predictions direct = predict_all({.items = targets, .background = sources, .types = input.types}, queries);
    const Scores alike = likeness(predict_all({.items = past.items, .background = sources}, queries));
    for (int row = 0; row < count; ++row) {
      ElementMatch& match = answer.matches[first + row];
      for (Candidate& candidate : match.candidates) {
        const int t = places.at(candidate.target);
        Explanation& explanation = candidate.explanation.emplace();
        for (int i = 0; i < kXmlLearner; ++i) {
          const float score = direct[i].classes(row, t);
          if (!std::isnan(score)) explanation.learners.emplace(learners()[i].name, std::min(score, 1.0F));
        }
        Case pair{*sources[first + row].profile, *targets[t].profile, explanation};
        std::vector<int> examples = past.classes[t];
        std::erase_if(examples, [&](int item) { return alike(row, item) < kLeastSupport; });
        std::ranges::stable_sort(examples, std::greater(), [&](int item) { return alike(row, item); });
        for (const int item : std::span(examples).first(std::min(examples.size(), kMostSupport))) {
          const TrainingSet::Origin& origin = past.origins[item];
          explanation.support.push_back({origin.schema->id, origin.schema->paths[origin.element], alike(row, item)});
          if (pair.example == nullptr) pair.example = past.items[item].profile;
        }
        if (ranking.explain) ranking.explain({first + row, t}, explanation);
        const bool confirmed =
            match.decision == Decision::confirmed && std::ranges::count(match.targets, candidate.target) > 0;
        if (confirmed) explanation.reason = "it was confirmed for these two schemas";
        if (explanation.reason.empty()) explanation.reason = sentence(pair, candidate.score);
      }
    }
  });
}

}  // namespace mkb

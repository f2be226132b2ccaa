#include "learners/fusion/evidence.h"

#include <algorithm>
#include <boost/container/flat_set.hpp>
#include <cmath>
#include <numeric>
#include <set>

#include "learners/best.h"
#include "learners/blocks.h"
#include "learners/fusion/bridges.h"
#include "learners/fusion/direct.h"
#include "learners/fusion/meaning.h"
#include "learners/fusion/recall.h"
#include "learners/fusion/wording.h"
#include "learners/meta.h"

namespace mkb {
namespace {

constexpr size_t kCandidates = 32;
constexpr Eigen::Index kCellsForAThread = 5000;
// The encoder sees all of two schemas up to this many elements. Past it, it sees kEncodedInPart of them.
constexpr int kEncodedInFull = 1200;
constexpr size_t kEncodedInPart = 400;
constexpr size_t kEncodedRivals = 4;
constexpr float kPlainWording = 0.45F;
constexpr float kPlainLead = 0.05F;
constexpr float kKnownName = 0.7F;

// Takes each ranking's best targets in turn, so that a target which only one kind of evidence favours is not missed.
std::vector<Pair> pick_candidates(int first, const std::vector<Scores>& rankings) {
  const auto target_count = static_cast<size_t>(rankings[0].cols());
  const size_t wanted = std::min(kCandidates, target_count);
  std::vector<Pair> pairs;
  std::vector<std::vector<std::vector<Scored>>> orders(rankings.size());
  parallel_in_runs(orders.size(), rankings[0].size() > kCellsForAThread ? 1 : orders.size(),
                   [&](size_t i) { orders[i] = best_of_rows(rankings[i], wanted, i == 0 ? -2 : 0.01F); });
  for (int row = 0; row < rankings[0].rows(); ++row) {
    boost::container::flat_set<int> picked;
    for (size_t rank = 0; rank < wanted && picked.size() < wanted; ++rank) {
      for (const auto& order : orders) {
        const bool ranks = row < std::ssize(order) && rank < order[row].size();
        if (ranks && picked.size() < wanted) picked.insert(order[row][rank].target);
      }
    }
    for (const int t : picked) pairs.push_back({first + row, t});
  }
  return pairs;
}

// Raises the targets in the groups where the source element's siblings find their matches.
Scores with_group_support(const MatchInput& input, int first, const Scores& scores) {
  const SchemaProfile& target = *input.target;
  std::vector<int> groups = target.parents;  // numbered from 0
  boost::unordered_flat_map<int, int> numbers;
  for (int& group : groups) group = numbers.try_emplace(group, numbers.size()).first->second;
  Scores best = Scores::Zero(scores.rows(), std::ssize(numbers));
  for (int t = 0; t < target.size(); ++t) best.col(groups[t]) = best.col(groups[t]).max(scores.col(t));
  std::map<int, std::vector<int>> families;
  for (int row = 0; row < scores.rows(); ++row) families[input.source->parents[first + row]].push_back(row);
  for (const auto& [parent, rows] : families) {
    const Eigen::ArrayXf support = best(rows, Eigen::all).colwise().mean();
    for (const int row : rows) best.row(row) = support;
  }
  Scores raised(scores.rows(), scores.cols());
  for (int t = 0; t < target.size(); ++t) raised.col(t) = scores.col(t) + 2 * best.col(groups[t]);
  return raised;
}

Meaning encode_all(const Encoder& encoder, const MatchInput& input, const Wording& wording, const Recall& recall) {
  std::vector<int> sources;
  for (int s = 0; s < input.source->size(); ++s) {
    if (!recall.settles(s)) sources.push_back(s);
  }
  std::vector<int> targets(sources.empty() ? 0 : input.target->size());
  std::iota(targets.begin(), targets.end(), 0);
  return {encoder, input, wording, sources, targets};
}

// Spends the budget on the source elements whose best candidate leads least, each with its closest rivals.
Meaning encode_doubtful(const Encoder& encoder, const MatchInput& input, const Wording& wording, const Sheet& sheet) {
  const std::vector<float>& scores = sheet["likeness"].values;
  std::vector<std::vector<std::pair<float, int>>> rows(input.source->size());
  for (size_t i = 0; i < scores.size(); ++i)
    rows[sheet.pairs[i].source].emplace_back(-scores[i], sheet.pairs[i].target);
  std::vector<std::pair<float, int>> by_lead;
  for (int s = 0; s < input.source->size(); ++s) {
    std::ranges::sort(rows[s]);
    rows[s].resize(std::min(rows[s].size(), kEncodedRivals));
    if (rows[s].size() > 1) by_lead.emplace_back(rows[s][1].first - rows[s][0].first, s);
  }
  std::ranges::sort(by_lead);
  std::set<int> sources;
  std::set<int> targets;
  for (const auto& [lead, s] : by_lead) {
    if (sources.size() + targets.size() >= kEncodedInPart) break;
    sources.insert(s);
    for (const auto& [score, t] : rows[s]) targets.insert(t);
  }
  return {encoder, input, wording, std::vector(sources.begin(), sources.end()),
          std::vector(targets.begin(), targets.end())};
}

// A signal that is the weighted mean of those of the named ones that are present.
void add_blend(Sheet& sheet, std::string name, Evidence evidence,
               std::initializer_list<std::pair<std::string_view, float>> parts) {
  std::vector<float> sums(sheet.pairs.size());
  std::vector<float> totals(sheet.pairs.size());
  for (const auto& [part, weight] : parts) {
    const std::vector<float>& values = sheet[part].values;
    for (size_t i = 0; i < sums.size(); ++i) {
      sums[i] += std::isnan(values[i]) ? 0 : weight * values[i];
      totals[i] += std::isnan(values[i]) ? 0 : weight;
    }
  }
  std::ranges::transform(sums, totals, sums.begin(), std::divides());
  sheet.signals.push_back({std::move(name), evidence, kRises, std::move(sums)});
}

// History can only speak for the targets that it has used. Where an element's wording plainly points to another one,
// and history knows no such name, the element is matched as if there were no history.
void set_history_aside(Sheet& sheet) {
  const auto &wording = sheet["all wording"].values, &lead = sheet["all wording lead"].values,
             &column_lead = sheet["all wording column lead"].values, &past_name = sheet["past name"].values,
             &name = sheet["name"].values, &votes = sheet["votes"].values,
             &namesakes = sheet["namesakes against"].values;
  for (const auto& [first, end] : sheet.runs()) {
    float named = -1;  // how like the name is of the target that it points to
    float known = 0;
    for (size_t i = first; i < end; ++i) {
      if (std::isnan(votes[i]) && wording[i] > kPlainWording && lead[i] > kPlainLead && column_lead[i] > 0)
        named = std::max(kKnownName, name[i]);
      known = namesakes[i] != 0 ? 2 : std::max(known, past_name[i]);
    }
    if (known > named) continue;
    for (Signal& signal : sheet.signals) {
      if (signal.evidence == Evidence::memory && signal.name != "likeness to rejected") {
        std::fill_n(&signal.values[first], end - first, kAbstain);
      }
    }
  }
}

// What people confirmed for such elements before overrules what is usually so: some do map "fax" to "phone".
void lift_vetoes(Sheet& sheet) {
  const auto &namesakes = sheet["namesakes for"].values, &chains = sheet["chains"].values;
  for (Signal& signal : sheet.signals) {
    if (signal.name != "opposites" && signal.name != "wrong kind") continue;
    for (size_t i = 0; i < signal.values.size(); ++i) signal.values[i] *= namesakes[i] > 0 || chains[i] > 0 ? 0 : 1;
  }
}

void add_competition(Sheet& sheet) {
  add_blend(sheet, "all wording", Evidence::name,
            {{"aligned names", 1},
             {"aligned anywhere", 1},
             {"aligned paths", 1},
             {"spelling", 0.7},
             {"text", 1},
             {"aligned labels", 0.7},
             {"name meaning", 1.5},
             {"meaning", 1},
             {"centred meaning", 1}});
  add_blend(sheet, "all values", Evidence::values,
            {{"content", 1},
             {"value", 0.5},
             {"bayes", 0.5},
             {"instance", 1},
             {"format", 0.5},
             {"distribution", 0.7},
             {"value meaning", 1}});
  add_blend(sheet, "all direct", Evidence::name, {{"all wording", 1}, {"all values", 0.45}});
  sheet.add_leads("all wording", true);
  set_history_aside(sheet);
  const std::vector<float>& direct = sheet["likeness"].values;
  std::vector<float> best = sheet["past likeness"].values;
  std::ranges::transform(best, direct, best.begin(), [](float past, float own) { return std::max(own, past); });
  sheet.signals.push_back({"best likeness", Evidence::name, kRises, std::move(best)});
  add_blend(sheet, "all memory", Evidence::memory, {{"relevant likeness", 1}, {"lsd", 0.5}, {"votes", 0.3}});
  for (const char* name : {"all values", "all direct", "all memory", "best likeness", "lsd", "interpretation",
                           "centred meaning", "rare tokens contained", "meaning to name"}) {
    sheet.add_leads(name, true);
  }
  for (const char* name : {"same letters",   "aligned paths", "aligned anywhere", "aligned ancestors",
                           "aligned labels", "content",       "meaning",          "subject meaning",
                           "past content",   "past bayes",    "past instance",    "past distribution",
                           "votes",          "crossing",      "chains",           "values to name",
                           "subject values", "group meaning", "analogy",          "kin"}) {
    sheet.add_leads(name, false);
  }
}

}  // namespace

Sheet gather_evidence(const MatchInput& input, const Encoder* encoder, StackingCache& stackings) {
  DomainSynonyms synonyms(input.domain.get());
  std::vector<Item> sources = input.source->items();
  std::vector<Item> targets = input.target->items();
  synonyms.expand(sources);
  synonyms.expand(targets);
  std::optional<Bridges> bridges;
  std::optional<Wording> wording;
  Meaning meaning;
  const bool in_full = input.source->size() + input.target->size() <= kEncodedInFull;
  const Recall recall(input, synonyms, stackings);
  in_parallel(
      [&] {
        wording.emplace(input, synonyms);
        if (encoder != nullptr && in_full) meaning = encode_all(*encoder, input, *wording, recall);
      },
      [&] { bridges.emplace(input); });

  const bool has_groups =
      std::ranges::adjacent_find(input.target->parents, std::greater()) != input.target->parents.end();
  std::vector<Sheet> parts(sources.size());
  for_each_block(sources.size(), targets.size() + recall.size(), [&](int first, int count) {
    Predictions direct;
    Recall::Block past;
    Scores believed, alike, interpreted, meant;
    in_parallel([&] { past = recall.recall(sources, first, count); },
                [&] {
                  direct = predict_all({.items = targets, .background = sources, .types = input.types},
                                       std::span(sources).subspan(first, count));
                  believed = beliefs(usual_meta_weights(), direct);
                  alike = likeness(direct);
                },
                [&] {
                  interpreted = bridges->similarities(first, count);
                  meant = meaning.likeness(first, count, input.target->size());
                });
    std::vector<Scores> rankings = {alike + meant, believed, meant, interpreted};
    if (recall.size() > 0)
      rankings.emplace_back(past.lsd.leftCols(input.target->size()) + past.votes.leftCols(input.target->size()));
    if (has_groups) rankings.push_back(with_group_support(input, first, rankings[0]));

    Sheet& sheet = parts[first];
    sheet.pairs = pick_candidates(first, rankings);
    Sheet worded{sheet.pairs};
    Sheet encoded{sheet.pairs};
    in_parallel([&] { wording->add_signals(worded); },
                [&] {
                  add_direct_signals(sheet, input, first, direct);
                  recall.add_signals(sheet, past);
                  bridges->add_signals(sheet, first, interpreted);
                },
                [&] {
                  if (in_full) meaning.add_signals(encoded, *input.target);
                });
    std::ranges::move(worded.signals, std::back_inserter(sheet.signals));
    sheet.add("likeness", Evidence::name, kRises, [&](int s, int t) { return alike(s - first, t); });
    if (in_full) std::ranges::move(encoded.signals, std::back_inserter(sheet.signals));
  });
  Sheet sheet = std::move(parts[0]);
  for (Sheet& part : std::span(parts).subspan(1)) {
    if (!part.signals.empty()) sheet.append(std::exchange(part, {}));
  }
  if (encoder != nullptr && !in_full) meaning = encode_doubtful(*encoder, input, *wording, sheet);
  if (!in_full) meaning.add_signals(sheet, *input.target);
  lift_vetoes(sheet);
  add_competition(sheet);
  return sheet;
}

}  // namespace mkb

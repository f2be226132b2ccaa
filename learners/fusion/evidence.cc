#include "learners/fusion/evidence.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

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
// The encoder sees all of two schemas up to this many elements. Past it, it sees kEncodedInPart of them.
constexpr int kEncodedInFull = 1200;
constexpr size_t kEncodedInPart = 400;
constexpr size_t kEncodedRivals = 4;

// Takes each ranking's best targets in turn, so that a target which only one kind of evidence favours is not missed.
std::vector<Pair> pick_candidates(int first, const std::vector<Scores>& rankings) {
  const auto target_count = static_cast<size_t>(rankings[0].cols());
  const size_t wanted = std::min(kCandidates, target_count);
  std::vector<Pair> pairs;
  std::vector<std::vector<std::pair<float, int>>> orders(rankings.size());
  for (int row = 0; row < rankings[0].rows(); ++row) {
    for (size_t i = 0; i < rankings.size(); ++i) {
      orders[i].clear();
      for (int t = 0; t < rankings[i].cols(); ++t) {
        if (i == 0 || rankings[i](row, t) > 0.01F) orders[i].emplace_back(-rankings[i](row, t), t);
      }
      std::ranges::partial_sort(orders[i],
                                orders[i].begin() + static_cast<ptrdiff_t>(std::min(wanted, orders[i].size())));
    }
    std::set<int> picked;
    for (size_t rank = 0; picked.size() < wanted; ++rank) {
      for (const auto& order : orders) {
        if (rank < order.size() && picked.size() < wanted) picked.insert(order[rank].second);
      }
    }
    for (const int t : picked) pairs.push_back({first + row, t});
  }
  return pairs;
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
  const std::vector<float>& scores = sheet["best likeness"].values;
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
  std::vector<int> sources;
  std::set<int> targets;
  for (const auto& [lead, s] : by_lead) {
    if (sources.size() + targets.size() >= kEncodedInPart) break;
    sources.push_back(s);
    for (const auto& [score, t] : rows[s]) targets.insert(t);
  }
  return {encoder, input, wording, sources, std::vector(targets.begin(), targets.end())};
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
  add_blend(sheet, "all memory", Evidence::memory, {{"relevant likeness", 1}, {"lsd", 0.5}, {"votes", 0.3}});
  for (const char* name : {"all wording", "all values", "all direct", "all memory", "best likeness", "lsd",
                           "interpretation", "centred meaning", "rare tokens contained", "meaning to name"}) {
    sheet.add_leads(name, true);
  }
  for (const char* name : {"same letters", "aligned paths", "aligned anywhere", "aligned ancestors", "aligned labels",
                           "content", "meaning", "values to meaning", "subject meaning", "past content", "past bayes",
                           "past instance", "past distribution", "votes", "crossing", "chains"}) {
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
  const Recall recall(input, synonyms, stackings);
  const Bridges bridges(input);
  const Wording wording(input, synonyms);
  const bool in_full = input.source->size() + input.target->size() <= kEncodedInFull;
  Meaning meaning = encoder != nullptr && in_full ? encode_all(*encoder, input, wording, recall) : Meaning();

  std::vector<Sheet> parts(sources.size());
  for_each_block(sources.size(), targets.size() + recall.size(), [&](int first, int count) {
    const Predictions direct = predict_all({.items = targets, .background = sources, .types = input.types},
                                           std::span(sources).subspan(first, count));
    const Scores believed = beliefs(usual_meta_weights(), direct);
    const Scores alike = likeness(direct);
    const Recall::Block past = recall.recall(sources, first, count);
    const Scores interpreted = bridges.similarities(first, count);
    const Scores meant = meaning.likeness(first, count, input.target->size());
    std::vector<Scores> rankings = {alike + meant, believed, meant, interpreted};
    if (recall.size() > 0)
      rankings.emplace_back(past.lsd.leftCols(input.target->size()) + past.votes.leftCols(input.target->size()));

    Sheet& sheet = parts[first];
    sheet.pairs = pick_candidates(first, rankings);
    add_direct_signals(sheet, input, first, direct);
    wording.add_signals(sheet);
    recall.add_signals(sheet, past);
    bridges.add_signals(sheet, first, interpreted);
    sheet.add("best likeness", Evidence::name, kRises, [&](int s, int t) {
      return std::fmax(alike(s - first, t), recall.size() > 0 ? past.alike(s - first, t) : 0);
    });
  });
  Sheet sheet = std::move(parts[0]);
  for (Sheet& part : std::span(parts).subspan(1)) {
    if (!part.signals.empty()) sheet.append(std::exchange(part, {}));
  }
  if (encoder != nullptr && !in_full) meaning = encode_doubtful(*encoder, input, wording, sheet);
  meaning.add_signals(sheet, input);
  add_competition(sheet);
  return sheet;
}

}  // namespace mkb

// Measures ways of matching on a suite. The experiments are those of the two papers.
#pragma once

#include "mkb/memory/memory.h"
#include "tools/evaluate/suite.h"

namespace mkb {

struct Variant {
  std::string name;
  MatchOptions options;
  size_t samples = kMaxSamples;         // the values that each element keeps
  double mapping_share = 1;             // of the known mappings; their schemas are stored all the same
  bool corrects = false;                // counts the corrections that lead to a perfect mapping
  void (*withhold)(Domain&) = nullptr;  // takes out the settings that it must do without
};

// The variants of a named experiment. `base` is what "accuracy" measures. Throws Error for an unknown name.
std::vector<Variant> experiment_variants(const std::string& name, const MatchOptions& base);

// All but the last two are means over tasks.
struct Figures {
  size_t tasks = 0;
  double top1 = 0, mrr = 0, f1 = 0;
  double gained = 0, lost = 0;  // source elements that it gets right and the first variant does not, and the reverse
  double elements = 0;          // of the source, that are judged
  double corrections = 0;
  double accepted = 0, accepted_right = 0;  // as shares of all true pairs
};

class Laboratory {
 public:
  explicit Laboratory(const ModelOptions& models);

  // The figures of each variant, on at most `most_splits` of the protocol's splits.
  std::vector<Figures> measure(const Suite& suite, const std::string& protocol, const std::vector<Variant>& variants,
                               size_t most_splits, const Progress& progress);

 private:
  void hold(const Suite& suite, const Variant& variant, const Split& split, const Mapping& test);
  MatchAnswer judged_answer(const Suite& suite, const Mapping& task, const MatchOptions& options) const;
  size_t count_corrections(const Suite& suite, const Mapping& task, const MatchOptions& options);

  std::map<std::string, std::pair<std::shared_ptr<const Schema>, size_t>> wholes_;  // with the samples that are kept
  std::map<std::string, std::shared_ptr<const Schema>> held_;
  std::set<const Mapping*> known_;
  Memory memory_;
};

}  // namespace mkb

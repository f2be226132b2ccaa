// The question and the answer of a match.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "schema/domain.h"

namespace mkb {

inline constexpr size_t kMaxMatrixCells = 4'000'000;  // in an answer

enum class Method { automatic, basic, mkb, combination, lsd };
enum class Measure { aswd, awd };
enum class Decision { confirmed, accept, review, none };

struct MatchOptions {
  Method method = Method::automatic;
  Measure measure = Measure::aswd;
  size_t top_k = 5;
  bool matrix = false;
  bool explain = false;
  bool one_to_one = false;
  double precision = 0.97;              // the share of accepted pairs that must be right
  std::vector<Constraint> constraints;  // added to the domain's

  // For lesion studies.
  std::vector<std::string> learners;  // the only base learners that lsd uses; empty for all
  bool constrained = true;            // false skips the constraint handler
};

// A stored element that speaks for a candidate.
struct Support {
  std::string schema;
  std::string path;
  double score = 0;
};

struct Explanation {
  std::string reason;                      // one plain sentence
  std::map<std::string, double> learners;  // each learner's score; one that abstained is absent
  std::map<std::string, double> evidence;  // auto: each kind of evidence's share of the score; they sum to 1
  std::vector<Support> support;
};

struct Candidate {
  std::string target;
  double score = 0;
  std::optional<Explanation> explanation;
};

struct ElementMatch {
  std::string source;
  Decision decision = Decision::none;
  std::vector<std::string> targets;   // the proposal
  std::vector<Candidate> candidates;  // the proposed ones first, then by score
  std::string general;                // the label above candidates that cannot be told apart, if the domain has one
};

struct UnfilledTarget {
  std::string target;
  bool required = false;
};

struct ScoreMatrix {
  std::vector<std::string> rows, columns;
  std::vector<float> values;  // row by row
};

struct MatchAnswer {
  uint64_t revision = 0;
  std::vector<ElementMatch> matches;     // one for each source element, in schema order
  std::vector<std::string> review;       // the source elements that need a look, most useful first
  std::vector<UnfilledTarget> unfilled;  // targets that nothing is proposed for, required ones first
  bool proven_best = true;               // false if the constraint search ran out of its budget
  std::vector<Constraint> unchecked;     // constraints on data, where the source has no sample records
  std::optional<ScoreMatrix> matrix;
};

}  // namespace mkb

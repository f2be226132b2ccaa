// The matches that the fusion model learns from: each suite's tasks under each protocol, with all their evidence.
#pragma once

#include "learners/encoder/encoder.h"
#include "learners/fusion/sheet.h"
#include "tools/evaluate/suite.h"

namespace mkb {

struct TrainingCase {
  std::string suite, protocol;
  bool altered = false;  // something was withheld, such as the encoder or the names
  MatchInput input;
  Sheet sheet;
  std::vector<int8_t> truths;  // for each row: 1 right, 0 wrong, -1 not judged
  size_t true_pairs = 0, matchable = 0;
  float weight = 1;
};

// The encoder may be null.
std::vector<TrainingCase> collect_cases(const Suite& suite, const Encoder* encoder);

}  // namespace mkb

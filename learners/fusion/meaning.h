// Evidence from sentence vectors: of each element's name, of its values, and of its path, description and values
// together.
#pragma once

#include "learners/encoder/encoder.h"
#include "learners/fusion/wording.h"

namespace mkb {

class Meaning {
 public:
  Meaning() = default;  // knows nothing
  // Encodes only the listed elements; it abstains on the others.
  Meaning(const Encoder& encoder, const MatchInput& input, const Wording& wording, std::span<const int> sources,
          std::span<const int> targets);

  // A rough likeness of some source elements to every target element, for finding candidates; 0 where unknown.
  Scores likeness(int first, int count, int target_count) const;

  void add_signals(Sheet& sheet, const MatchInput& input) const;

 private:
  enum Aspect { kName, kSample, kWhole, kAspectCount };
  using Places = std::vector<std::array<int, kAspectCount>>;  // columns of vectors_, or -1

  float cosine(int source, Aspect own, int target, Aspect other) const;

  void add_subject_signals(Sheet& sheet, const MatchInput& input) const;

  Places sources_, targets_;

  Eigen::MatrixXf vectors_;
};

}  // namespace mkb

// Evidence from sentence vectors: of each element's name, of its values, and of its path, description and values
// together.
#pragma once

#include "learners/encoder/encoder.h"
#include "learners/fusion/wording.h"

namespace mkb {

class Meaning {
 public:
  Meaning() = default;  // knows nothing
  // Encodes only the listed elements, which are sorted; it abstains on the others.
  Meaning(const Encoder& encoder, const MatchInput& input, const Wording& wording, std::span<const int> sources,
          std::span<const int> targets);

  // A rough likeness of some source elements to every target element, for finding candidates; 0 where unknown.
  Scores likeness(int first, int count, int target_count) const;

  void add_signals(Sheet& sheet, const SchemaProfile& target) const;

 private:
  enum Aspect { kName, kSample, kWhole, kAspectCount };
  // One schema's vectors.
  struct Side {
    std::vector<std::array<int, kAspectCount>> places;  // for each element, columns of vectors_, or -1
    std::vector<int> encoded;                           // the elements that have any
    // These have a column for each of `encoded`.
    std::vector<int> columns;  // for each element, or -1
    Eigen::MatrixXf blended;   // of the name and the whole
    Eigen::MatrixXf centred;   // the whole, less what all the schema's elements have in common
    // These have a column for each group of siblings.
    std::vector<int> groups;  // of each element
    Eigen::MatrixXf subjects, centred_subjects, samples;
  };

  void derive(const SchemaProfile& schema, Side& side) const;
  const float* vector_of(const Side& side, int element, Aspect aspect) const;
  float cosine(const float* a, const float* b) const;

  Side sources_, targets_;
  std::vector<float> vectors_;
  Eigen::Index width_ = 0;
};

}  // namespace mkb

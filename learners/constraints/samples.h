// What a source's types and sampled records say about the constraints on data. For one thread.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "schema/domain.h"
#include "schema/schema.h"

namespace mkb::labelling {

enum class Verdict { kept, broken, unchecked };

constexpr bool is_about_data(Constraint::Kind kind) {
  using enum Constraint::Kind;
  return kind == numeric || kind == textual || kind == key || kind == determines;
}

class Samples {
 public:
  // `load` is called at the first question, if at all. It may be empty or return null.
  explicit Samples(std::function<std::shared_ptr<const Schema>()> load) : load_(std::move(load)) {}

  // `elements` take the labels of a constraint of this kind, in order.
  Verdict verdict(Constraint::Kind kind, const std::vector<int>& elements);

  bool any_values();

 private:
  const Schema* schema();

  std::function<std::shared_ptr<const Schema>()> load_;
  std::shared_ptr<const Schema> schema_;
  std::map<Constraint::Kind, std::map<std::vector<int>, Verdict>> verdicts_;
};

}  // namespace mkb::labelling

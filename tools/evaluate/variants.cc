#include <fmt/format.h>

#include "learners/learner.h"
#include "schema/error.h"
#include "tools/evaluate/experiment.h"

namespace mkb {
namespace {

template <class Keep>
Variant lsd_variant(std::string name, bool constrained, Keep keep) {
  Variant variant{std::move(name), {.method = Method::lsd, .constrained = constrained}};
  for (const Learner& learner : learners()) {
    if (keep(learner)) variant.options.learners.emplace_back(learner.name);
  }
  return variant;
}

void drop_recognisers(Domain& domain) { domain.recognisers.clear(); }

bool is_about_data(const Constraint& constraint) {
  using enum Constraint::Kind;
  return constraint.kind == numeric || constraint.kind == textual || constraint.kind == key ||
         constraint.kind == determines;
}

Variant whole_lsd() { return {"all of LSD", {.method = Method::lsd}}; }

std::vector<Variant> stages() {
  std::vector<Variant> variants;
  const auto not_xml = [](const Learner& learner) { return &learner != &learners()[kXmlLearner]; };
  for (const Learner& one : std::span(learners()).first(kXmlLearner)) {
    variants.push_back(
        lsd_variant(fmt::format("{} alone", one.name), false, [&](const Learner& l) { return &l == &one; }));
    variants.back().withhold = drop_recognisers;
  }
  variants.push_back(lsd_variant("meta-learner", false, not_xml));
  variants.push_back(lsd_variant("and constraints", true, not_xml));
  variants.push_back({"and XML learner", {.method = Method::lsd}});
  return variants;
}

std::vector<Variant> lesions() {
  std::vector<Variant> variants = {whole_lsd()};
  for (const Learner& one : learners()) {
    variants.push_back(lsd_variant(fmt::format("no {}", one.name), true, [&](const Learner& l) { return &l != &one; }));
  }
  variants.push_back({.name = "no recognisers", .options = {.method = Method::lsd}, .withhold = drop_recognisers});
  variants.push_back({"no constraints", {.method = Method::lsd, .constrained = false}});
  return variants;
}

std::vector<Variant> schema_against_data() {
  Variant schema = lsd_variant("schema alone", true, [](const Learner& l) { return !l.reads_data; });
  schema.samples = 0;
  schema.withhold = [](Domain& domain) { std::erase_if(domain.constraints, is_about_data); };
  Variant data = lsd_variant("data alone", true, [](const Learner& l) { return l.reads_data; });
  data.withhold = [](Domain& domain) { std::erase_if(domain.constraints, std::not_fn(is_about_data)); };
  return {whole_lsd(), schema, data};
}

}  // namespace

std::vector<Variant> experiment_variants(const std::string& name, const MatchOptions& base) {
  std::vector<Variant> variants;
  if (name == "accuracy") {
    variants = {{"", base}};
  } else if (name == "methods") {
    variants = {{"basic", {.method = Method::basic}},
                {"mkb, ASWD", {.method = Method::mkb}},
                {"mkb, AWD", {.method = Method::mkb, .measure = Measure::awd}},
                {"combination, ASWD", {.method = Method::combination}},
                {"combination, AWD", {.method = Method::combination, .measure = Measure::awd}}};
  } else if (name == "growth") {
    for (const int percent : {0, 25, 50, 75, 100}) {
      variants.push_back(
          {.name = fmt::format("{}% of mappings", percent), .options = base, .mapping_share = percent / 100.0});
    }
  } else if (name == "stages") {
    variants = stages();
  } else if (name == "lesions") {
    variants = lesions();
  } else if (name == "information") {
    variants = schema_against_data();
  } else if (name == "samples") {
    for (const size_t samples : {0, 5, 20, 100, 300, 1000})
      variants.push_back({fmt::format("{} samples", samples), base, samples});
  } else if (name == "feedback") {
    variants = {{.name = "corrected", .options = base, .corrects = true}};
  } else {
    throw Error(Fault::invalid, fmt::format("There is no experiment \"{}\". Use accuracy, methods, growth, stages, "
                                            "lesions, information, samples or feedback.",
                                            name));
  }
  return variants;
}

}  // namespace mkb

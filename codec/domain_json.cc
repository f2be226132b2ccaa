#include "codec/domain_json.h"

#include "codec/names.h"
#include "schema/schema.h"

namespace mkb {
namespace {

constexpr double kMaxConstraintWeight = 1000;

Constraint read_constraint(const Field& field) {
  using enum Constraint::Kind;
  Constraint constraint{.kind = read_name<Constraint::Kind>(field["kind"], kConstraintNames)};
  switch (constraint.kind) {
    case frequency:
      constraint.labels = {field.only({"kind", "label", "min", "max", "weight"})["label"].text()};
      if (!field["min"] && !field["max"]) field.fail("must have a min, a max or both");
      if (field["min"]) constraint.min = field["min"].integer(0, kMaxElements);
      if (field["max"]) constraint.max = field["max"].integer(constraint.min, kMaxElements);
      break;
    case nested:
    case not_nested:
      constraint.labels = {field.only({"kind", "outer", "inner", "weight"})["outer"].text(), field["inner"].text()};
      break;
    case contiguous:
    case exclusive:
    case proximity:
      constraint.labels = field.only({"kind", "labels", "weight"})["labels"].texts();
      if (constraint.labels.size() != 2) field["labels"].fail("must list two labels");
      break;
    case numeric:
    case textual:
    case key:
      constraint.labels = {field.only({"kind", "label", "weight"})["label"].text()};
      break;
    case determines:
      constraint.labels = field.only({"kind", "labels", "dependent", "weight"})["labels"].texts();
      if (constraint.labels.empty()) field["labels"].fail("must list the labels that determine the dependent one");
      constraint.labels.push_back(field["dependent"].text());
      break;
  }
  if (field["weight"]) constraint.weight = field["weight"].number(0, kMaxConstraintWeight);
  return constraint;
}

Json constraint_json(const Constraint& constraint) {
  using enum Constraint::Kind;
  const std::vector<std::string>& labels = constraint.labels;
  Json json = {{"kind", name_of(constraint.kind, kConstraintNames)}};
  if (constraint.kind == nested || constraint.kind == not_nested) {
    json["outer"] = labels.at(0);
    json["inner"] = labels.at(1);
  } else if (constraint.kind == determines) {
    json["labels"] = std::vector(labels.begin(), labels.end() - 1);
    json["dependent"] = labels.back();
  } else if (labels.size() == 1) {
    json["label"] = labels.front();
  } else {
    json["labels"] = labels;
  }
  if (constraint.kind == frequency) json["min"] = constraint.min;
  if (constraint.kind == frequency && constraint.max) json["max"] = *constraint.max;
  if (constraint.weight) json["weight"] = *constraint.weight;
  return json;
}

Recogniser read_recogniser(const Field& field) {
  field.only({"label", "words", "pattern"});
  Recogniser recogniser{field["label"].text(), field["words"].texts(), field["pattern"] ? field["pattern"].text() : ""};
  if (recogniser.words.empty() && recogniser.pattern.empty()) field.fail("must have words or a pattern");
  return recogniser;
}

}  // namespace

std::vector<Constraint> read_constraints(const Field& list) {
  std::vector<Constraint> constraints;
  for (const Field& item : list.items()) constraints.push_back(read_constraint(item));
  return constraints;
}

Json constraints_json(const std::vector<Constraint>& constraints) {
  Json list = Json::array();
  for (const Constraint& constraint : constraints) list.push_back(constraint_json(constraint));
  return list;
}

Domain read_domain(const Field& field) {
  field.only({"constraints", "synonyms", "recognisers", "hierarchy", "id", "revision", "stale"});
  Domain domain{.constraints = read_constraints(field["constraints"])};
  for (const Field& group : field["synonyms"].items()) domain.synonyms.push_back(group.texts());
  for (const Field& item : field["recognisers"].items()) domain.recognisers.push_back(read_recogniser(item));
  for (const auto& [general, below] : field["hierarchy"].members()) domain.hierarchy[general] = below.texts();
  return domain;
}

Json domain_json(const Domain& domain) {
  Json recognisers = Json::array();
  for (const Recogniser& recogniser : domain.recognisers) {
    Json& json = recognisers.emplace_back();
    json["label"] = recogniser.label;
    if (!recogniser.words.empty()) json["words"] = recogniser.words;
    if (!recogniser.pattern.empty()) json["pattern"] = recogniser.pattern;
  }
  return {{"constraints", constraints_json(domain.constraints)},
          {"synonyms", domain.synonyms},
          {"recognisers", recognisers},
          {"hierarchy", domain.hierarchy}};
}

}  // namespace mkb

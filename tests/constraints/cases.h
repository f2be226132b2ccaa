// Builds labelling problems for the tests.
#pragma once

#include <algorithm>
#include <memory>
#include <random>
#include <string>
#include <vector>

#include "learners/constraints/handler.h"

namespace mkb {

// A problem with the schemas that it points into.
struct Case : LabellingProblem {
  Case(const std::vector<std::string>& source_paths, const std::vector<std::string>& target_paths)
      : data(schema_of(source_paths)), mediated(schema_of(target_paths)) {
    source = outline_of(*data, paths_[0], parents_[0]);
    target = outline_of(*mediated, paths_[1], parents_[1]);
    options.resize(data->elements.size());
    confirmed.resize(options.size());
    source_data = [this] { return data; };
  }
  Case(const Case&) = delete;

  static std::shared_ptr<Schema> schema_of(const std::vector<std::string>& paths) {
    auto schema = std::make_shared<Schema>();
    for (const std::string& path : paths) schema->elements.push_back({path});
    link_elements(*schema);
    return schema;
  }

  // Gives an element one value in each record.
  void fill(int element, Type type, const std::vector<std::string>& values) {
    Element& filled = data->elements[element];
    filled.type = type;
    filled.values = values;
    for (uint32_t record = 0; record < values.size(); ++record) filled.records.push_back(record);
  }

  std::shared_ptr<Schema> data, mediated;

 private:
  static Outline outline_of(const Schema& schema, std::vector<std::string>& paths, std::vector<int>& parents) {
    for (const Element& element : schema.elements) {
      paths.push_back(element.path);
      parents.push_back(element.parent);
    }
    return {paths, parents};
  }

  std::vector<std::string> paths_[2];
  std::vector<int> parents_[2];
};

// The paths of a forest in which about one element in `fan` starts or ends a group.
inline std::vector<std::string> random_paths(std::mt19937& random, int count, unsigned fan) {
  std::vector<std::string> paths;
  std::string parent;
  for (int i = 0; i < count; ++i) {
    paths.push_back(parent + "/" + std::to_string(i));
    const unsigned turn = random() % fan;
    if (turn == 0 && std::ranges::count(parent, '/') < 3) parent = paths.back();
    if (turn == 1 && !parent.empty()) parent.resize(parent.rfind('/'));
  }
  return paths;
}

}  // namespace mkb

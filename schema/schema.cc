#include "schema/schema.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <unordered_map>

#include "schema/error.h"
#include "schema/path.h"

namespace mkb {
namespace {

void check_path(std::string_view path) {
  bool well_formed = path.starts_with('/');
  for (size_t at = path.find('~'); well_formed && at != std::string_view::npos; at = path.find('~', at + 1)) {
    well_formed = path.substr(at, 2) == "~0" || path.substr(at, 2) == "~1";
  }
  if (!well_formed) {
    throw Error(Fault::invalid, fmt::format("The path \"{}\" is not a JSON Pointer. Start it with /, and inside a name "
                                            "write ~ as ~0 and / as ~1.",
                                            path));
  }
  if (static_cast<size_t>(std::ranges::count(path, '/')) > kMaxDepth) {
    throw Error(Fault::too_large, fmt::format("An element is nested more than {} deep. Flatten it.", kMaxDepth));
  }
}

class Linker {
 public:
  void add(Element element) {
    check_path(element.path);
    const int at = place(element.path);
    if (listed_[at]) {
      throw Error(Fault::invalid, fmt::format("The path \"{}\" occurs twice. Keep one of them.", element.path));
    }
    listed_[at] = true;
    element.parent = linked_[at].parent;
    element.leaf = linked_[at].leaf;
    linked_[at] = std::move(element);
  }

  std::vector<Element> take() { return std::move(linked_); }

 private:
  int place(std::string_view path) {
    if (const auto found = places_.find(std::string(path)); found != places_.end()) return found->second;
    const int parent = parent_path(path).empty() ? -1 : place(parent_path(path));
    if (linked_.size() == kMaxElements) {
      throw Error(Fault::too_large,
                  fmt::format("The schema has more than {} elements. Pick a part of it with root=.", kMaxElements));
    }
    if (parent >= 0) linked_[parent].leaf = false;
    linked_.push_back({.path = std::string(path), .parent = parent});
    listed_.push_back(false);
    return places_[std::string(path)] = static_cast<int>(linked_.size()) - 1;
  }

  std::vector<Element> linked_;
  std::vector<bool> listed_;
  std::unordered_map<std::string, int> places_;
};

}  // namespace

void link_elements(Schema& schema) {
  Linker linker;
  for (Element& element : schema.elements) linker.add(std::move(element));
  schema.elements = linker.take();
}

}  // namespace mkb

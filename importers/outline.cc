#include "importers/outline.h"

#include <fmt/core.h>

#include <utility>

#include "schema/error.h"
#include "schema/path.h"
#include "schema/text.h"

namespace mkb {

DataOutline::DataOutline() : nodes_(1), elements_(1), open_{{0, 1}} {}

void DataOutline::open(std::string_view name) {
  constexpr size_t kMaxPathBytes = size_t{32} << 20;
  const Occurrence parent = open_.back();
  const auto found = nodes_[parent.node].children.find(name);
  const bool is_new = found == nodes_[parent.node].children.end();
  const uint32_t node = is_new ? nodes_.size() : found->second;
  if (is_new) {
    const std::string& above = elements_[parent.node].path;
    if (open_.size() > kMaxDepth) {
      throw Error(Fault::too_large, fmt::format("The data is nested more than {} deep. Flatten it.", kMaxDepth));
    }
    path_bytes_ += above.size() + name.size();
    if (node > kMaxElements || path_bytes_ > kMaxPathBytes) {
      throw Error(Fault::too_large,
                  fmt::format("The data has more than {} distinct paths, or {} MB of them, the last below \"{}/\". If "
                              "ids serve as names there, make it a list of records.",
                              kMaxElements, kMaxPathBytes >> 20, clipped(above, 200)));
    }
    nodes_[parent.node].children.emplace(name, node);
    nodes_.push_back({.parent = parent.node});
    elements_.push_back({.path = child_path(above, name)});
  }
  open_.push_back({node, 0});
  if (std::exchange(nodes_[node].last_seen_in, parent.serial) == parent.serial) return repeat();
  open_.back().serial = ++serial_;
  if (waits_ || nodes_[node].recurs) note(node, "");
}

void DataOutline::repeat() {
  Occurrence& current = open_.back();
  current.serial = ++serial_;
  nodes_[current.node].recurs = elements_[current.node].repeated = true;
  note(current.node, "");
}

void DataOutline::value(std::string_view text) {
  text = trimmed(text);
  if (!text.empty()) note(open_.back().node, text);
}

void DataOutline::note(uint32_t node, std::string_view value) {
  constexpr size_t kWaitingEvents = 4096;
  if (!waits_) return sample(node, value);
  waiting_.push_back({node, std::string(clipped(value, kMaxValueBytes))});
  if (waiting_.size() == kWaitingEvents) end_wait();
}

void DataOutline::end_wait() {
  waits_ = false;
  for (const Event& event : waiting_) sample(event.node, event.value);
  waiting_ = {};
}

void DataOutline::sample(uint32_t node, std::string_view value) {
  if (!value.empty()) return sampler_.add(node, value);
  if (!nodes_[node].recurs) return;
  // An element stays a record even if one above it later repeats, for those would be few and huge.
  for (uint32_t above = node; above != 0 && !nodes_[node].is_record;) {
    above = nodes_[above].parent;
    if (nodes_[above].recurs) return;
  }
  nodes_[node].is_record = true;
  sampler_.end_record();
}

std::vector<Element> DataOutline::take() {
  end_wait();
  sampler_.fill(elements_);
  elements_.erase(elements_.begin());
  return std::move(elements_);
}

}  // namespace mkb

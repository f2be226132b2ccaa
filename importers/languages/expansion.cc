#include "importers/languages/expansion.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <unordered_set>
#include <utility>

#include "importers/formats.h"
#include "schema/error.h"
#include "schema/path.h"
#include "schema/text.h"

namespace mkb {
namespace {

size_t text_bytes(const Element& element) {
  size_t bytes = element.path.size() + element.description.size() + element.declared_type.size();
  for (const auto* texts : {&element.enumeration, &element.values}) {
    for (const std::string& text : *texts) bytes += sizeof(std::string) + text.size();
  }
  return bytes;
}

class Expansion {
 public:
  Expansion(TypeGraph& graph, const Members& top) : graph_(graph), nodes_(1) { open(0, top); }

  Schema run() {
    drain(queue_, false);
    drain(markup_, true);
    Schema schema;
    emit(0, schema);
    report(recursive_, "A type is not opened inside itself", "", schema);
    report(too_deep_, fmt::format("Types are opened to a depth of {}", kMaxExpansionDepth), "", schema);
    report(too_many_, fmt::format("The expansion stopped at {} elements, shallowest first", nodes_.size() - 1),
           " Pick a part with root= to see more of it.", schema);
    return schema;
  }

 private:
  struct Node {
    const Member* member = nullptr;
    std::string path;
    size_t parent = 0;
    size_t depth = 0;
    size_t first_child = 0;
    size_t children = 0;
    bool markup = false;
  };

  void drain(std::deque<size_t>& queue, bool markup) {
    bool full = false;  // once one element has no room, no deeper one may take what is left
    for (; !queue.empty(); queue.pop_front()) {
      const size_t at = queue.front();
      const void* content = nodes_[at].member->content;
      const Members& members = graph_.members(content);
      if (members.empty()) continue;
      if (is_inside(nodes_[at].parent, content)) {
        recursive_.push_back(at);
      } else if (nodes_[at].depth == kMaxExpansionDepth) {
        too_deep_.push_back(at);
      } else {
        const size_t size = nodes_.size() - 1 + members.size();
        full = full || size > (markup ? kMaxMarkupElements : kMaxReusedElements);
        const bool first_use = !markup && opened_.insert(content).second;
        if ((full && !first_use) || size > kMaxElements || bytes_ > kMaxExpansionBytes) {
          too_many_.push_back(at);
        } else {
          open(at, members);
        }
      }
    }
  }

  bool is_inside(size_t at, const void* content) const {
    while (at != 0 && nodes_[at].member->content != content) at = nodes_[at].parent;
    return at != 0;
  }

  void open(size_t at, const Members& members) {
    nodes_[at].first_child = nodes_.size();
    nodes_[at].children = members.size();
    for (const Member& member : members) {
      const Node& parent = nodes_[at];
      Node node{.member = &member,
                .path = child_path(parent.path, clipped(member.name, kMaxValueBytes)),
                .parent = at,
                .depth = parent.depth + 1,
                .markup = member.markup || parent.markup};
      bytes_ += node.path.size() + text_bytes(member.element);
      if (member.content != nullptr) (node.markup ? markup_ : queue_).push_back(nodes_.size());
      nodes_.push_back(std::move(node));
    }
  }

  void emit(size_t at, Schema& schema) const {
    for (size_t child = nodes_[at].first_child; child < nodes_[at].first_child + nodes_[at].children; ++child) {
      schema.elements.push_back(nodes_[child].member->element);
      schema.elements.back().path = nodes_[child].path;
      emit(child, schema);
    }
  }

  void report(const std::vector<size_t>& closed, std::string_view cause, std::string_view fix, Schema& schema) const {
    if (closed.empty()) return;
    const Node& first = nodes_[closed.front()];
    schema.notes.push_back(fmt::format("{}, which leaves {} of the elements closed. The first is {}, at depth {}.{}",
                                       cause, closed.size(), first.path, first.depth, fix));
  }

  TypeGraph& graph_;
  std::vector<Node> nodes_;  // the first stands above the top
  std::deque<size_t> queue_, markup_;
  std::unordered_set<const void*> opened_;
  std::vector<size_t> recursive_, too_deep_, too_many_;
  size_t bytes_ = 0;
};

}  // namespace

void TextBudget::spend(const Element& element) {
  bytes_ += sizeof(Element) + text_bytes(element);
  if (bytes_ > kMaxDeclaredBytes) {
    throw Error(Fault::too_large, fmt::format("The schema takes more than {} MB once its types are written out at each "
                                              "use. Upload a part of it.",
                                              kMaxDeclaredBytes >> 20));
  }
}

Members join_particles(std::vector<Members> parts, bool alternatives, bool optional, bool repeated) {
  Members joined;
  std::unordered_map<std::string, size_t> places;
  std::vector<size_t> required_in;
  for (Members& part : parts) {
    for (Member& member : part) {
      const auto [place, fresh] = places.try_emplace(member.name, joined.size());
      if (fresh) required_in.push_back(0);
      required_in[place->second] += member.element.required ? 1 : 0;
      if (fresh) {
        joined.push_back(std::move(member));
      } else {
        joined[place->second].element.repeated |= member.element.repeated || !alternatives;
      }
    }
  }
  for (size_t i = 0; i < joined.size(); ++i) {
    joined[i].element.required = !optional && required_in[i] >= (alternatives ? parts.size() : 1);
    joined[i].element.repeated |= repeated;
  }
  return joined;
}

Members pick_member(const Members& members, std::string_view name) {
  auto found = std::ranges::find(members, name, &Member::name);
  if (found == members.end()) {
    found =
        std::ranges::find(members, ascii_lower(name), [](const Member& member) { return ascii_lower(member.name); });
  }
  if (found != members.end()) return {*found};
  std::vector<std::string> names;
  for (const Member& member : members) names.push_back(member.name);
  refuse_root(name, names);
}

const Members& TypeGraph::members(const void* content) {
  const auto found = listed_.find(content);
  return found != listed_.end() ? found->second : listed_[content] = list_(content);
}

Members TypeGraph::outermost(const Members& declared) {
  std::unordered_set<const void*> seen;
  std::unordered_set<const void*> contained;
  const auto visit = [&](const Member& start) {
    std::vector<const Member*> stack = {&start};
    while (!stack.empty()) {
      const Member* outer = stack.back();
      stack.pop_back();
      if (outer->content == nullptr || !seen.insert(outer->content).second) continue;
      for (const Member& inner : members(outer->content)) {
        if (inner.declaration != outer->declaration) contained.insert(inner.declaration);
        stack.push_back(&inner);
      }
    }
  };
  std::ranges::for_each(declared, visit);
  const auto contained_in_any = std::exchange(contained, {});
  seen.clear();
  std::unordered_set<const void*> chosen;
  for (const bool in_cycle : {false, true}) {
    for (const Member& member : declared) {
      if ((in_cycle ? contained : contained_in_any).contains(member.declaration)) continue;
      chosen.insert(member.declaration);
      visit(member);
    }
  }
  Members top;
  std::unordered_set<std::string_view> names;
  for (const Member& member : declared) {
    if (chosen.contains(member.declaration) && names.insert(member.name).second) top.push_back(member);
  }
  return top;
}

Schema TypeGraph::expand(const Members& top) { return Expansion(*this, top).run(); }

}  // namespace mkb

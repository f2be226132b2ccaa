// The part of mkb/versions.h that tells which elements were renamed or moved.
#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <set>
#include <unordered_map>

#include "mkb/samples.h"
#include "mkb/versions.h"
#include "schema/path.h"
#include "schema/text.h"

namespace mkb {
namespace {

// "Post-Code" is "postcode", but "rate %" is not "rate".
std::string bare_name(const Element& element) {
  std::string name = ascii_lower(path_name(element.path));
  std::erase_if(name, [](char c) { return c == ' ' || c == '_' || c == '-' || c == '.' || c == '@'; });
  return name;
}

// "Ann Lee" and "Robert Smith" are both "Aa Aa".
std::set<std::string> rough_shapes(const Element& element) {
  std::set<std::string> shapes;
  for (const std::string& value : element.values) {
    std::string shape = shape_of_value(value);
    shape.erase(std::unique(shape.begin(), shape.end()), shape.end());
    shapes.insert(std::move(shape));
  }
  return shapes;
}

// Pairs the elements that only one version has, clue by clue, from the surest. A clue pairs two elements only if it
// fits no others, so the work is linear.
class MoveFinder {
 public:
  MoveFinder(const Schema& before, const Schema& after) : before_(before, true), after_(after, false) {
    const SheetRenaming renamed(before, after);
    std::unordered_map<std::string, int> places;
    for (const Element& element : after.elements) places.emplace(element.path, places.size());
    for (int i = 0; i < before_.size(); ++i) {
      if (const auto found = places.find(renamed(before_[i].path)); found != places.end()) join(i, found->second);
    }
  }

  std::vector<SchemaDiff::Move> moves() {
    pair_siblings_by_name();
    pair_by([](const Side& side, int i) { return side.child_names(i); });
    pair_by([](const Side& side, int i) { return bare_name(side[i]); });
    pair_by([](const Side& side, int i) { return side[i].description; });
    if (!before_.schema.masked && !after_.schema.masked) pair_by_values();
    pair_lookalikes([](const Side& side, int i) { return side.parent_key(i) + bare_name(side[i]).substr(0, 3); });
    before_.number_gaps();
    after_.number_gaps();
    pair_lookalikes([](const Side& side, int i) { return side.gaps[i]; });

    std::vector<SchemaDiff::Move> moves;
    for (int i = 0; i < before_.size(); ++i) {
      if (!before_.alone(i) && before_[i].path != after_[before_.twins[i]].path) {
        moves.push_back({before_[i].path, after_[before_.twins[i]].path});
      }
    }
    return moves;
  }

 private:
  struct Side {
    Side(const Schema& version, bool old)
        : schema(version), is_old(old), kinds(kinds_of(version)), twins(size(), -1), children(size() + 1) {
      for (int i = 0; i < size(); ++i) children[(*this)[i].parent + 1].push_back(i);
    }
    int size() const { return static_cast<int>(schema.elements.size()); }
    const Element& operator[](int i) const { return schema.elements[i]; }
    bool alone(int i) const { return twins[i] < 0; }

    // The same on both sides for elements that are paired, and for no others.
    std::string key(int i) const {
      if (i < 0) return "top/";
      return alone(i) ? fmt::format("{}-{}/", is_old, i) : fmt::format("{}/", is_old ? i : twins[i]);
    }
    std::string parent_key(int i) const { return key((*this)[i].parent); }

    std::string child_names(int i) const {
      std::set<std::string> names;
      for (const int child : children[i + 1]) names.insert(bare_name((*this)[child]));
      return fmt::format("{}", fmt::join(names, "/"));
    }

    // Names each lone element by the paired sibling before its run, the run's length and its place in it.
    void number_gaps() {
      gaps.resize(size());
      for (const std::vector<int>& siblings : children) {
        for (size_t start = 0, end = 0; start < siblings.size(); start = ++end) {
          while (end < siblings.size() && alone(siblings[end])) ++end;
          for (size_t at = start; at < end; ++at) {
            gaps[siblings[at]] = fmt::format("{}{}{}/{}", parent_key(siblings[at]),
                                             key(start > 0 ? siblings[start - 1] : -1), at - start, end - start);
          }
        }
      }
    }

    const Schema& schema;
    bool is_old;
    std::vector<Type> kinds;
    std::vector<int> twins;                  // on the other side
    std::vector<std::vector<int>> children;  // of the top, then of each element
    std::vector<std::string> gaps;
  };
  using Clue = std::function<std::string(const Side&, int)>;  // empty if there is none

  static constexpr int kSeveral = -1;

  static void note(std::unordered_map<std::string, int>& owners, std::string clue, int i) {
    const auto at = owners.emplace(std::move(clue), i).first;
    if (at->second != i) at->second = kSeveral;
  }

  static std::unordered_map<std::string, int> owners(const Side& side, const Clue& clue) {
    std::unordered_map<std::string, int> owners;
    for (int i = 0; i < side.size(); ++i) {
      if (side.alone(i)) note(owners, clue(side, i), i);
    }
    owners.erase("");
    return owners;
  }

  void join(int old, int now) {
    before_.twins[old] = now;
    after_.twins[now] = old;
  }

  bool try_join(int old, int now) {
    const bool fits = old != kSeveral && now != kSeveral && before_.alone(old) && after_.alone(now) &&
                      compatible_kinds(before_.kinds[old], after_.kinds[now]);
    if (fits) join(old, now);
    return fits;
  }

  bool join_by(const Clue& clue, const std::function<bool(int, int)>& plausible = {}) {
    bool joined = false;
    const auto arrivals = owners(after_, clue);
    for (const auto& [key, old] : owners(before_, clue)) {
      const auto found = arrivals.find(key);
      if (found == arrivals.end() || old == kSeveral || found->second == kSeveral) continue;
      if (!plausible || plausible(old, found->second)) joined |= try_join(old, found->second);
    }
    return joined;
  }

  // Each round reaches one level further down, below a parent that was renamed.
  void pair_siblings_by_name() {
    while (join_by([](const Side& side, int i) { return side.parent_key(i) + bare_name(side[i]); })) {
    }
  }

  void pair_by(const Clue& clue) {
    if (join_by(clue)) pair_siblings_by_name();
  }

  // For a weak clue, the samples must not speak against it.
  void pair_lookalikes(const Clue& clue) {
    const auto look_alike = [&](int old, int now) {
      const std::set<std::string> a = rough_shapes(before_[old]), b = rough_shapes(after_[now]);
      return a.empty() || b.empty() || std::ranges::any_of(a, [&](const auto& shape) { return b.contains(shape); });
    };
    if (join_by(clue, look_alike)) pair_siblings_by_name();
  }

  // Most of a new element's distinct values were in one old element, and in no other.
  void pair_by_values() {
    std::unordered_map<std::string, int> holders;
    for (int old = 0; old < before_.size(); ++old) {
      if (!before_.alone(old)) continue;
      for (const std::string& value : before_[old].values) note(holders, value, old);
    }
    for (int now = 0; now < after_.size(); ++now) {
      if (!after_.alone(now)) continue;
      const std::set<std::string> values(after_[now].values.begin(), after_[now].values.end());
      std::map<int, size_t> shared;
      for (const std::string& value : values) {
        if (const auto found = holders.find(value); found != holders.end()) ++shared[found->second];
      }
      for (const auto& [old, count] : shared) {
        if (2 * count > values.size()) try_join(old, now);
      }
    }
  }

  Side before_, after_;
};

}  // namespace

std::vector<SchemaDiff::Move> find_moves(const Schema& before, const Schema& after) {
  return MoveFinder(before, after).moves();
}

}  // namespace mkb

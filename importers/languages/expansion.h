// Unfolds a graph of types, which may be recursive and reused, into a tree of elements of bounded size.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "schema/schema.h"

namespace mkb {

inline constexpr size_t kMaxExpansionDepth = 32;
inline constexpr size_t kMaxReusedElements = 20'000;  // past this many, a type is opened only at its first use
inline constexpr size_t kMaxMarkupElements = 5'000;   // past this many, markup inside text stays closed
inline constexpr size_t kMaxExpansionBytes = size_t{64} << 20;
inline constexpr size_t kMaxDeclaredBytes = size_t{256} << 20;

// A small file can use one long description or enumeration very often. An importer counts each copy that it makes.
class TextBudget {
 public:
  void spend(const Element& element);  // throws Error past kMaxDeclaredBytes

 private:
  size_t bytes_ = 0;
};

// A named place in a type.
struct Member {
  std::string name;
  Element element;                    // all but the path
  const void* content = nullptr;      // identifies the type whose members are its children, if it has any
  const void* declaration = nullptr;  // identifies the declaration that it refers to, for `outermost`
  bool markup = false;                // it stands inside its parent's text, as emphasis or a formula does
};
using Members = std::vector<Member>;

// Joins the parts of an XML content model, which follow each other or are alternatives, keeping each name once.
Members join_particles(std::vector<Members> parts, bool alternatives, bool optional, bool repeated);

// The one member that root= names. Throws Error, with the names to choose from.
Members pick_member(const Members& members, std::string_view name);

class TypeGraph {
 public:
  // `list` is asked once for each content, and must not give a name twice.
  explicit TypeGraph(std::function<Members(const void* content)> list) : list_(std::move(list)) {}

  const Members& members(const void* content);

  // The declarations that no other contains. Of those that contain each other, the first stands for all.
  Members outermost(const Members& declared);

  // Opens the shallowest elements first, and no type inside itself. The notes say where it stopped.
  Schema expand(const Members& top);

 private:
  std::function<Members(const void*)> list_;
  std::unordered_map<const void*, Members> listed_;
};

}  // namespace mkb

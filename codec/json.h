// Strict reading and safe writing of JSON. Every failure is an Error that names the place, the cause and the fix.
#pragma once

#include <initializer_list>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace mkb {

// Keeps the order of keys. Looking one up is linear, so iterate over an object that may be large.
using Json = nlohmann::ordered_json;

inline constexpr int kMaxJsonDepth = 200;

enum class Comments { refuse, skip };

Json parse_json(std::string_view text, Comments comments = Comments::refuse);
std::string dump_json(const Json& json, int indent = -1);

// For those who stream JSON with Json::sax_parse: the limit on nesting, and an error's text without the input it
// quotes.
void check_json_depth(size_t depth);
std::string_view json_complaint(const Json::exception& error);

// A value inside a document, which knows its place there. It must not outlive the document.
class Field {
 public:
  explicit Field(const Json& json, std::string place = "") : json_(&json), place_(std::move(place)) {}

  // A member of an object. One that is missing reads as null.
  Field operator[](std::string_view key) const;
  explicit operator bool() const { return !json_->is_null(); }
  const Json& json() const { return *json_; }

  // Requires an object with no other keys, so that a misspelt one is not ignored.
  const Field& only(std::initializer_list<std::string_view> keys) const;

  const std::string& text() const;
  bool flag() const;
  double number(double min, double max) const;
  int64_t integer(int64_t min, int64_t max) const;

  // These take null as empty.
  std::vector<Field> items() const;
  std::vector<std::string> texts() const;
  std::vector<std::pair<std::string, Field>> members() const;

  // Throws "<place> <complaint>."
  [[noreturn]] void fail(std::string_view complaint) const;

 private:
  const Json* json_;
  std::string place_;
};

}  // namespace mkb

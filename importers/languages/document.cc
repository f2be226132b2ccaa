#include "importers/languages/document.h"

#include <fmt/format.h>
#include <unicode/unistr.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <sstream>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "importers/text.h"
#include "schema/error.h"
#include "schema/text.h"

namespace mkb {
namespace {

// Builds JSON from yaml-cpp's events, so that aliases are counted as they are copied.
// NOLINTNEXTLINE(bugprone-exception-escape): making a null Json cannot throw
class YamlBuilder : public YAML::EventHandler {
 public:
  Json take() { return std::move(document_); }
  size_t values() const { return values_; }

  void OnDocumentStart(const YAML::Mark& /*mark*/) override {}
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& /*mark*/, YAML::anchor_t anchor) override { add({}, anchor); }

  void OnScalar(const YAML::Mark& /*mark*/, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    const std::string word = tag == "?" && value.size() <= 5 ? ascii_lower(value) : "";
    std::string text;
    // yaml-cpp turns the escapes \_ and \N into single bytes.
    icu::UnicodeString::fromUTF8(value).toUTF8String(text);
    add({word == "true" || word == "false" ? Json(word == "true") : Json(std::move(text)), sizeof(Json) + value.size()},
        anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) throw YAML::Exception(mark, "an alias stands inside its own anchor");
    check_depth(found->second.depth);
    add(copy(found->second), YAML::NullAnchor);
  }

  void OnSequenceStart(const YAML::Mark& /*mark*/, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(anchor);
  }
  void OnMapStart(const YAML::Mark& /*mark*/, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(anchor);
  }
  void OnSequenceEnd() override { close(std::move(open_.back().items)); }

  void OnMapEnd() override {
    Json::array_t& items = open_.back().items;
    std::vector<std::pair<std::string, Json>> entries;
    std::unordered_set<std::string> keys;
    for (size_t i = 0; i + 1 < items.size(); i += 2) {
      const std::string key = items[i].is_null() ? "null" : text_of(items[i]);
      if (key != "<<" && keys.insert(key).second) entries.emplace_back(key, std::move(items[i + 1]));
    }
    for (size_t i = 0; i + 1 < items.size(); i += 2) {
      if (text_of(items[i]) != "<<") continue;
      for (const Json& merged : items[i + 1].is_array() ? items_of(items[i + 1]) : std::span(&items[i + 1], 1)) {
        for (const auto& [key, value] : entries_of(merged)) {
          if (keys.insert(key).second) entries.emplace_back(key, value);
        }
      }
    }
    close(Json::object_t(std::make_move_iterator(entries.begin()), std::make_move_iterator(entries.end())));
  }

 private:
  struct Value {  // NOLINT(bugprone-exception-escape)
    Json json;
    size_t bytes = sizeof(Json);
    size_t depth = 0;
  };
  struct Collection {
    YAML::anchor_t anchor;
    Json::array_t items;  // of a map, keys and values in turn
    size_t bytes = sizeof(Json);
    size_t depth = 0;
  };

  void check_depth(size_t added) const {
    if (open_.size() + added > static_cast<size_t>(kMaxJsonDepth)) {
      throw Error(Fault::too_large, fmt::format("The YAML is nested more than {} deep. Flatten it.", kMaxJsonDepth));
    }
  }

  Value copy(const Value& value) {
    copied_ += value.bytes;
    if (copied_ > kMaxAliasBytes) {
      throw Error(Fault::too_large,
                  fmt::format("The YAML's aliases expand to more than {} MB. Use fewer aliases of aliases.",
                              kMaxAliasBytes >> 20));
    }
    return value;
  }

  void open(YAML::anchor_t anchor) {
    check_depth(1);
    open_.push_back({anchor});
  }

  void close(Json json) {
    const Collection closed = std::move(open_.back());
    open_.pop_back();
    add({std::move(json), closed.bytes + sizeof(Json::array_t), closed.depth + 1}, closed.anchor);
  }

  void add(Value value, YAML::anchor_t anchor) {
    ++values_;
    if (anchor != YAML::NullAnchor) anchors_[anchor] = copy(value);
    if (open_.empty()) {
      document_ = std::move(value.json);
      return;
    }
    open_.back().bytes += value.bytes + sizeof(std::string);
    open_.back().depth = std::max(open_.back().depth, value.depth);
    open_.back().items.push_back(std::move(value.json));
  }

  Json document_;
  std::vector<Collection> open_;
  std::unordered_map<YAML::anchor_t, Value> anchors_;
  size_t copied_ = 0;
  size_t values_ = 0;
};

// yaml-cpp keeps every token of a collection in brackets until it closes, at some 200 bytes each. So this counts the
// marks that it has been given since it last gave a value.
class YamlText : public std::stringbuf {
 public:
  YamlText(std::string text, const YamlBuilder& builder) : std::stringbuf(std::move(text)), builder_(builder) {}

 protected:
  std::streamsize xsgetn(char* buffer, std::streamsize size) override {
    constexpr ptrdiff_t kMaxWaitingMarks = 200'000;
    size = std::stringbuf::xsgetn(buffer, size);
    if (std::exchange(values_seen_, builder_.values()) != builder_.values()) marks_ = 0;
    marks_ += std::count_if(buffer, buffer + size, [](char c) { return c == '[' || c == '{' || c == ','; });
    if (marks_ > kMaxWaitingMarks) {
      throw Error(Fault::too_large,
                  fmt::format("The YAML has more than {} items in one pair of brackets. If it is JSON, name it .json.",
                              kMaxWaitingMarks));
    }
    return size;
  }

 private:
  const YamlBuilder& builder_;
  size_t values_seen_ = 0;
  ptrdiff_t marks_ = 0;
};

Json parse_yaml(std::string text) {
  YamlBuilder builder;
  YamlText buffer(std::move(text), builder);
  std::istream stream(&buffer);
  try {
    YAML::Parser parser(stream);
    parser.HandleNextDocument(builder);
    Json document = builder.take();
    if (parser.HandleNextDocument(builder) && !builder.take().is_null()) {
      throw Error(Fault::invalid, "The YAML holds several documents, with --- between them. Upload one at a time.");
    }
    return document;
  } catch (const YAML::Exception& fault) {
    throw Error(Fault::invalid,
                fmt::format("Line {}, column {}: this is not valid YAML ({}). Correct it there, or upload "
                            "it again if it was cut short.",
                            fault.mark.line + 1, fault.mark.column + 1, fault.msg));
  }
}

}  // namespace

Json parse_document(const Included& file, const std::string& encoding) {
  if (file.bytes.size() > kMaxDocumentBytes) {
    throw Error(Fault::too_large,
                fmt::format("{} is larger than {} MB. Upload a part of it.", file.name, kMaxDocumentBytes >> 20));
  }
  std::string text = decode_text(file.bytes, encoding);
  const std::string name = ascii_lower(file.name);
  const bool bracketed = trimmed(text).starts_with('{') || trimmed(text).starts_with('[');
  try {
    return bracketed && !name.ends_with(".yaml") && !name.ends_with(".yml") ? parse_json(text, Comments::skip)
                                                                            : parse_yaml(std::move(text));
  } catch (const Error& error) {
    throw Error(error.fault(), fmt::format("{}: {}", file.name, error.what()));
  }
}

const Json& at(const Json& json, std::string_view key) {
  static const Json kAbsent;
  for (const auto& [name, value] : entries_of(json)) {
    if (name == key) return value;
  }
  return kAbsent;
}

std::span<const Json> items_of(const Json& json) {
  return json.is_array() ? std::span(json.get_ref<const Json::array_t&>()) : std::span<const Json>();
}

std::span<const Json::object_t::value_type> entries_of(const Json& json) {
  if (!json.is_object()) return {};
  const auto& object = json.get_ref<const Json::object_t&>();
  return {object.data(), object.size()};
}

std::string text_of(const Json& json) {
  if (json.is_string()) return json.get_ref<const std::string&>();
  return json.is_number() || json.is_boolean() ? dump_json(json) : "";
}

std::vector<std::string> texts_of(const Json& json) {
  std::vector<std::string> texts;
  for (const Json& item : json.is_array() ? items_of(json) : std::span(&json, 1)) {
    const std::string text = text_of(item);
    if (!trimmed(text).empty()) texts.emplace_back(clipped(text, kMaxValueBytes));
  }
  return texts;
}

std::string description_of(const Json& json) {
  const std::string description = text_of(at(json, "description"));
  return std::string(trimmed(description.empty() ? text_of(at(json, "title")) : description));
}

}  // namespace mkb

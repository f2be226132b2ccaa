#include "codec/json.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "schema/error.h"

namespace mkb {
namespace {

// Builds a document in linear time. An ordered_json object searches all its keys at each insertion, and copies its
// members when it grows, so the members wait on a stack until their object is complete.
class JsonBuilder {
 public:
  bool null() { return put(nullptr); }
  bool boolean(bool value) { return put(value); }
  bool number_integer(int64_t value) { return put(value); }
  bool number_unsigned(uint64_t value) { return put(value); }
  bool number_float(double value, const std::string&) { return put(value); }
  bool string(const std::string& value) { return put(value); }
  bool binary(const Json::binary_t&) { return true; }
  bool start_array(size_t) { return open(); }
  bool start_object(size_t) { return open(); }
  bool key(const std::string& key) {
    keys_.push_back(key);
    return true;
  }
  bool end_array() {
    Json::array_t items(std::make_move_iterator(values_.begin() + starts_.back()),
                        std::make_move_iterator(values_.end()));
    return close(std::move(items));
  }
  bool end_object() {
    constexpr size_t kFewKeys = 16;
    const size_t count = values_.size() - starts_.back();
    const size_t first_key = keys_.size() - count;
    Json::object_t members;
    members.reserve(count);
    std::unordered_map<std::string_view, Json*> index;
    for (size_t i = 0; i < count; ++i) {
      const std::string& key = keys_[first_key + i];
      Json* slot = count <= kFewKeys ? &members[key] : index[key];
      if (slot == nullptr) slot = index[key] = &members.emplace_back(key, nullptr).second;
      *slot = std::move(values_[starts_.back() + i]);
    }
    keys_.resize(first_key);
    return close(std::move(members));
  }
  bool parse_error(size_t, const std::string&, const Json::exception& error) {
    throw Error(Fault::invalid, fmt::format("This is not valid JSON: {}. Correct it there.", json_complaint(error)));
  }

  Json take() { return std::move(values_.back()); }

 private:
  bool put(Json value) {
    values_.push_back(std::move(value));
    return true;
  }
  bool open() {
    starts_.push_back(values_.size());
    check_json_depth(starts_.size());
    return true;
  }
  bool close(Json container) {
    values_.resize(starts_.back());
    starts_.pop_back();
    return put(std::move(container));
  }

  std::vector<Json> values_;
  std::vector<std::string> keys_;
  std::vector<size_t> starts_;  // where each open container's values begin
};

}  // namespace

void check_json_depth(size_t depth) {
  if (depth > kMaxJsonDepth) {
    throw Error(Fault::too_large, fmt::format("The JSON is nested more than {} deep. Flatten it.", kMaxJsonDepth));
  }
}

std::string_view json_complaint(const Json::exception& error) {
  constexpr size_t kLongest = 300;
  std::string_view complaint = error.what();
  complaint.remove_prefix(complaint.find("] ") + 2);
  return complaint.substr(0, std::min(kLongest, complaint.find("; last read")));
}

Json parse_json(std::string_view text, Comments comments) {
  JsonBuilder builder;
  Json::sax_parse(text, &builder, Json::input_format_t::json, /*strict=*/true, comments == Comments::skip);
  return builder.take();
}

std::string dump_json(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

Field Field::operator[](std::string_view key) const {
  static const Json kNull;
  if (!json_->is_object()) fail("must be an object");
  const auto found = json_->find(key);
  return Field(found == json_->end() ? kNull : *found, fmt::format("{}{}{}", place_, place_.empty() ? "" : ".", key));
}

const Field& Field::only(std::initializer_list<std::string_view> keys) const {
  if (!json_->is_object()) fail("must be an object");
  for (const auto& member : json_->items()) {
    if (std::ranges::find(keys, member.key()) == keys.end()) {
      fail(fmt::format("has the unknown field \"{}\". Use {}", member.key(), fmt::join(keys, ", ")));
    }
  }
  return *this;
}

const std::string& Field::text() const {
  if (!json_->is_string()) fail("must be a string");
  return json_->get_ref<const std::string&>();
}

bool Field::flag() const {
  if (!json_->is_boolean()) fail("must be true or false");
  return json_->get<bool>();
}

double Field::number(double min, double max) const {
  if (!json_->is_number() || json_->get<double>() < min || json_->get<double>() > max) {
    fail(fmt::format("must be a number from {} to {}", min, max));
  }
  return json_->get<double>();
}

int64_t Field::integer(int64_t min, int64_t max) const {
  if (!json_->is_number_integer() || json_->get<int64_t>() < min || json_->get<int64_t>() > max) {
    fail(fmt::format("must be a whole number from {} to {}", min, max));
  }
  return json_->get<int64_t>();
}

std::vector<Field> Field::items() const {
  if (*this && !json_->is_array()) fail("must be an array");
  std::vector<Field> items;
  for (const Json& item : *json_) items.emplace_back(item, fmt::format("{}[{}]", place_, items.size()));
  return items;
}

std::vector<std::string> Field::texts() const {
  std::vector<std::string> texts;
  for (const Field& item : items()) texts.push_back(item.text());
  return texts;
}

std::vector<std::pair<std::string, Field>> Field::members() const {
  if (*this && !json_->is_object()) fail("must be an object");
  std::vector<std::pair<std::string, Field>> members;
  for (const auto& member : json_->items()) {
    members.emplace_back(member.key(), Field(member.value(), fmt::format("{}.{}", place_, member.key())));
  }
  return members;
}

void Field::fail(std::string_view complaint) const {
  throw Error(Fault::invalid, fmt::format("{} {}.", place_.empty() ? "The JSON" : "`" + place_ + "`", complaint));
}

}  // namespace mkb

#include "codec/json.h"

#include <fmt/format.h>

#include <algorithm>

#include "schema/error.h"

namespace mkb {

Json parse_json(std::string_view text) {
  const auto limit_depth = [](int depth, Json::parse_event_t, Json&) {
    if (depth > kMaxJsonDepth) {
      throw Error(Fault::too_large, fmt::format("The JSON is nested more than {} deep. Flatten it.", kMaxJsonDepth));
    }
    return true;
  };
  try {
    return Json::parse(text, limit_depth);
  } catch (const Json::exception& error) {
    std::string_view cause = error.what();
    cause.remove_prefix(cause.find("] ") + 2);
    throw Error(Fault::invalid, fmt::format("This is not valid JSON: {}. Correct it there.", cause));
  }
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

size_t Field::choice(std::initializer_list<std::string_view> names) const {
  const auto* found = json_->is_string() ? std::ranges::find(names, text()) : names.end();
  if (found == names.end()) fail(fmt::format("must be one of {}", fmt::join(names, ", ")));
  return found - names.begin();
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

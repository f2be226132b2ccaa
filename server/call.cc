#include "server/call.h"

#include <fmt/format.h>

#include <charconv>

namespace mkb {
namespace {

std::optional<int64_t> whole_number(std::string_view text) {
  int64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() && number >= 0 ? std::optional(number) : std::nullopt;
}

}  // namespace

bool Call::flag(std::string_view name) const {
  const std::string value = text(name);
  if (value == "true" || value == "false" || !query.contains(name)) return value == "true";
  throw Problem(400, fmt::format("The parameter `{}` must be true or false.", name));
}

std::optional<int64_t> Call::integer(std::string_view name, int64_t min, int64_t max) const {
  if (!query.contains(name)) return std::nullopt;
  const auto number = whole_number(text(name));
  if (number && *number >= min && *number <= max) return number;
  throw Problem(400, fmt::format("The parameter `{}` must be a whole number from {} to {}.", name, min, max));
}

std::string Call::filter(std::string_view name) const {
  if (!query.contains(name) || !text(name).empty()) return text(name);
  throw Problem(400, fmt::format("The parameter `{}` is empty. Give an id, or leave it out.", name));
}

PageRequest Call::page() const { return {text("after"), static_cast<size_t>(integer("limit", 1, 1000).value_or(100))}; }

ImportOptions Call::import_options() const {
  return {.filename = text("filename"),
          .format = text("format"),
          .main = text("main"),
          .root = text("root"),
          .delimiter = text("delimiter"),
          .encoding = text("encoding"),
          .header_row = integer("header_row", 0, 1'000'000)};
}

uint64_t Call::number() const {
  if (const auto number = whole_number(names[0])) return *number;
  throw Problem(404, fmt::format("There is nothing numbered `{}`. Use a number from the list.", names[0]));
}

Author Call::author() const {
  const auto found = request.headers.find("if-match");
  if (found == request.headers.end()) return {who};
  std::string_view tag = found->second;
  if (tag.starts_with("W/")) tag.remove_prefix(2);  // a proxy that compresses marks the tag as weak
  if (tag.size() > 2 && tag.starts_with('"') && tag.ends_with('"')) {
    if (const auto revision = whole_number(tag.substr(1, tag.size() - 2))) return {who, *revision};
  }
  throw Problem(400, R"(If-Match must be one ETag as it was read, quotes included, or "0" for what does not exist.)");
}

void Call::take_long() const {
  if (!turn) turn = service.long_work.enter();
}

int status_of(Fault fault) {
  switch (fault) {
    case Fault::invalid:
      return 400;
    case Fault::not_found:
      return 404;
    case Fault::conflict:
      return 409;
    case Fault::outdated:
      return 412;
    case Fault::too_large:
      return 413;
    case Fault::unavailable:
      break;
  }
  return 503;
}

Response json_response(const Json& json, int status) {
  return {status, dump_json(json), {{"content-type", "application/json"}}};
}

Response text_response(std::string body, std::string_view content_type) {
  return {200, std::move(body), {{"content-type", std::string(content_type)}}};
}

Response tagged(Response response, uint64_t revision) {
  response.headers["etag"] = fmt::format("\"{}\"", revision);
  return response;
}

}  // namespace mkb

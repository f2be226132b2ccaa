#include "server/http/message.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/beast/http/status.hpp>
#include <boost/url/encode.hpp>
#include <boost/url/pct_string_view.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>

#include "codec/json.h"

namespace mkb {
namespace {

// Removes from `text` its start, up to and with the first `mark`, and returns that without the mark.
std::string_view cut_at(std::string_view& text, char mark) {
  const std::string_view head = text.substr(0, text.find(mark));
  text.remove_prefix(std::min(text.size(), head.size() + 1));
  return head;
}

// Piece by piece, because Boost.URL refuses a whole URL with the raw `|` or `[` that curl and browsers send.
std::string percent_decode(std::string_view text, bool plus_is_space) {
  const auto checked = boost::urls::make_pct_string_view(text);
  if (!checked) throw Problem(400, "The URL has a % that is not followed by two hex digits. Write % as %25.");
  return checked->decode(boost::urls::encoding_opts(plus_is_space));
}

std::string percent_encode(std::string_view text) { return boost::urls::encode(text, boost::urls::unreserved_chars); }

}  // namespace

std::string value_of(const Headers& values, std::string_view name) {
  const auto found = values.find(name);
  return found == values.end() ? "" : found->second;
}

Response Problem::response() const {
  namespace http = boost::beast::http;
  const Json problem = {{"type", "about:blank"},
                        {"title", std::string(http::obsolete_reason(http::int_to_status(status_)))},
                        {"status", status_},
                        {"detail", what()}};
  Response response{status_, dump_json(problem), headers_};
  response.headers["content-type"] = "application/problem+json";
  if (status_ == 401) response.headers["www-authenticate"] = "Bearer";
  if (status_ == 503) response.headers["retry-after"] = "1";
  return response;
}

Target parse_target(std::string_view text) {
  if (!text.starts_with('/')) throw Problem(400, "The request's target is not a path. Start it with /.");
  Target target;
  for (std::string_view path = cut_at(text, '?').substr(1); !path.empty();) {
    // A slash at the end is kept as an empty segment, so that a missing id does not name the whole collection.
    const bool last_is_empty = path.find('/') == path.size() - 1;
    target.segments.push_back(percent_decode(cut_at(path, '/'), false));
    if (last_is_empty) target.segments.emplace_back();
  }
  while (!text.empty()) {
    std::string_view pair = cut_at(text, '&');
    if (pair.empty()) continue;
    const std::string name = percent_decode(cut_at(pair, '='), true);
    if (!target.query.emplace(name, percent_decode(pair, true)).second) {
      throw Problem(400, fmt::format("The parameter `{}` is given twice. Give it once.", name));
    }
  }
  return target;
}

std::string write_target(const Target& target) {
  std::string text;
  for (const std::string& segment : target.segments) text += "/" + percent_encode(segment);
  char mark = '?';
  for (const auto& [name, value] : target.query) {
    if (!value.empty()) text += fmt::format("{}{}={}", std::exchange(mark, '&'), name, percent_encode(value));
  }
  return text;
}

}  // namespace mkb

// HTTP requests and responses as plain values, so that the routes work the same with a socket and without one.
#pragma once

#include <functional>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace mkb {

using Headers = std::map<std::string, std::string, std::less<>>;  // the names are in lower case
using Query = std::map<std::string, std::string, std::less<>>;
using Sink = std::function<void(std::string_view)>;

// The value of a header or query parameter; empty if there is none.
std::string value_of(const Headers& values, std::string_view name);

struct Request {
  std::string method;
  std::string target;  // the path and the query, percent-encoded
  std::string body;
  Headers headers;
};

struct Response {
  int status = 200;
  std::string body;
  Headers headers;
  std::function<void(const Sink&)> stream;  // if set, writes a body that is too long to hold
};

// A refusal with its HTTP status. The message names the cause and the fix.
class Problem : public std::runtime_error {
 public:
  Problem(int status, const std::string& detail, Headers headers = {})
      : std::runtime_error(detail), status_(status), headers_(std::move(headers)) {}

  // An RFC 9457 problem, with the headers that its status calls for.
  Response response() const;

 private:
  int status_;
  Headers headers_;
};

struct Target {
  std::vector<std::string> segments;
  Query query;
};

// Throws Problem for a bad escape or a repeated parameter.
Target parse_target(std::string_view text);

// Leaves out parameters that are empty.
std::string write_target(const Target& target);

}  // namespace mkb

// What a route's handler is given, and the means to answer. Reading a bad parameter throws Problem.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "codec/json.h"
#include "importers/import.h"
#include "mkb/knowledge_base.h"
#include "server/api.h"

namespace mkb {

struct Call {
  Service& service;
  KnowledgeBase& kb;
  const Request& request;
  std::vector<std::string> names;  // the path's variable segments, in order
  const Query& query;
  const std::string& who;
  mutable Lane::Turn turn;

  // The query's parameters. One that is missing reads as "", false or nothing.
  std::string text(std::string_view name) const { return value_of(query, name); }
  bool flag(std::string_view name) const;
  std::optional<int64_t> integer(std::string_view name, int64_t min, int64_t max) const;
  std::string filter(std::string_view name) const;  // text that may be missing, but not empty
  PageRequest page() const;
  ImportOptions import_options() const;

  // The path's first variable segment, as a revision or a job.
  uint64_t number() const;

  // Who is calling, and what If-Match demands.
  Author author() const;

  // Says that the rest of the call is long work, and waits for its turn.
  void take_long() const;
};

int status_of(Fault fault);

Response json_response(const Json& json, int status = 200);
Response text_response(std::string body, std::string_view content_type);
Response tagged(Response response, uint64_t revision);

}  // namespace mkb

// Matching and search.
#include "codec/match_json.h"
#include "codec/schema_json.h"
#include "server/answers.h"
#include "server/handlers.h"

namespace mkb {
namespace {

constexpr size_t kLongMatch = 100'000;  // pairs of elements

SchemaRef read_schema_ref(const Field& field) {
  if (field.json().is_string()) return field.text();
  if (!field.json().is_object()) field.fail("must be the id of a stored schema, or a schema with `elements`");
  return std::make_shared<const Schema>(schema_from_json(field));
}

size_t count_elements(const KnowledgeBase& kb, const SchemaRef& schema) {
  if (const auto* given = std::get_if<1>(&schema)) return (*given)->elements.size();
  const Page<SchemaInfo> first = kb.schemas({.limit = 1}, std::get<0>(schema));
  return first.items.empty() ? 0 : first.items[0].elements;
}

}  // namespace

Response post_match(const Call& call) {
  const Json body = parse_json(call.request.body);
  const Field request(body);
  const MatchOptions options = read_match_options(request);
  const SchemaRef source = read_schema_ref(request["source"]);
  const SchemaRef target = read_schema_ref(request["target"]);
  if (count_elements(call.kb, source) * count_elements(call.kb, target) > kLongMatch) call.take_long();
  return text_response(write_match_answer(call.kb.match(source, target, options)), "application/json");
}

Response post_search(const Call& call) {
  const Json body = parse_json(call.request.body);
  const Field request = Field(body).only({"words", "schema", "path", "limit"});
  const Field words = request["words"], schema = request["schema"], path = request["path"];
  if (words ? schema || path : !schema) request.fail("must have either `words`, or `schema` with an optional `path`");
  const size_t limit = request["limit"] ? request["limit"].integer(1, 1000) : 20;
  const std::vector<SearchHit> hits = words  ? call.kb.find_elements(words.text(), limit)
                                      : path ? call.kb.similar_elements(read_schema_ref(schema), path.text(), limit)
                                             : call.kb.similar_schemas(read_schema_ref(schema), limit);
  return json_response({{"items", hits}});
}

}  // namespace mkb

// Schemas, their samples and their versions.
#include <fmt/format.h>

#include "codec/schema_json.h"
#include "schema/parallel.h"
#include "schema/text.h"
#include "server/answers.h"
#include "server/handlers.h"

namespace mkb {
namespace {

constexpr size_t kMaxBulkLines = 100'000;

Schema uploaded_schema(const Call& call) { return import_schema(call.request.body, call.import_options()); }

Response schema_response(const Call& call, Schema schema) {
  if (const auto most = call.integer("values", 0, kMaxSamples)) {
    for (Element& element : schema.elements) {
      element.values.resize(std::min<size_t>(element.values.size(), *most));
      element.records.resize(std::min<size_t>(element.records.size(), *most));
    }
  }
  return json_response(schema_to_json(schema, call.flag("records") ? Records::keep : Records::omit));
}

int put_status(const SchemaPut& put) { return put.created ? 201 : 200; }

// Stores an upload with `store`, and answers with what was guessed about it too.
Response store_upload(const Call& call, const std::function<SchemaPut(Schema)>& store) {
  Schema schema = uploaded_schema(call);
  const Json reading = {{"guessed", schema.guessed}, {"notes", schema.notes}};
  const SchemaPut put = store(std::move(schema));
  Json answer = put;
  answer.update(reading);
  return tagged(json_response(answer, put_status(put)), put.info.revision);
}

uint32_t version_parameter(const Call& call, std::string_view name) {
  return call.integer(name, 1, std::numeric_limits<uint32_t>::max()).value_or(0);
}

struct BulkLine {
  size_t number = 0;
  std::string_view text;
  std::variant<Schema, SchemaPut, Error> state;
};

std::vector<BulkLine> bulk_lines(std::string_view body) {
  std::vector<BulkLine> lines;
  for (size_t number = 1; !body.empty(); ++number) {
    const std::string_view text = body.substr(0, body.find('\n'));
    body.remove_prefix(std::min(body.size(), text.size() + 1));
    if (!trimmed(text).empty()) lines.push_back({number, text});
    if (lines.size() > kMaxBulkLines) {
      throw Problem(413, fmt::format("There are more than {} lines. Send them in parts.", kMaxBulkLines));
    }
  }
  if (lines.empty()) throw Problem(400, "The body is empty. Send a schema on each line.");
  return lines;
}

Json bulk_answer(const std::vector<BulkLine>& lines) {
  Json results = Json::array();
  size_t stored = 0;
  for (const BulkLine& line : lines) {
    if (const auto* error = std::get_if<Error>(&line.state)) {
      results.push_back({{"line", line.number}, {"status", status_of(error->fault())}, {"detail", error->what()}});
    } else {
      const auto& put = std::get<SchemaPut>(line.state);
      results.push_back({{"line", line.number}, {"status", put_status(put)}, {"schema", put}});
      ++stored;
    }
  }
  return {{"stored", stored}, {"failed", lines.size() - stored}, {"results", std::move(results)}};
}

}  // namespace

Response post_inspect(const Call& call) { return schema_response(call, uploaded_schema(call)); }

Response list_schemas(const Call& call) { return json_response(call.kb.schemas(call.page(), call.text("prefix"))); }

Response post_schemas(const Call& call) {
  call.take_long();
  std::vector<BulkLine> lines = bulk_lines(call.request.body);
  parallel_for(lines.size(), [&](size_t i) {
    try {
      const Json json = parse_json(lines[i].text);
      lines[i].state = schema_from_json(Field(json));
    } catch (const Error& error) {
      lines[i].state = error;
    }
  });

  std::vector<Schema> schemas;
  for (BulkLine& line : lines) {
    if (auto* schema = std::get_if<Schema>(&line.state)) schemas.push_back(std::move(*schema));
  }
  const auto results = call.kb.put_schemas(std::move(schemas), call.who);
  auto result = results.begin();
  for (BulkLine& line : lines) {
    if (std::holds_alternative<Schema>(line.state)) std::visit([&](const auto& end) { line.state = end; }, *result++);
    // A 2xx would hide a failing disk from a client that looks only at the status.
    const auto* error = std::get_if<Error>(&line.state);
    if (error != nullptr && error->fault() == Fault::unavailable) throw Error(*error);
  }
  return json_response(bulk_answer(lines));
}

Response get_schema(const Call& call) {
  StoredSchema stored = call.kb.schema(call.names[0], version_parameter(call, "version"));
  return tagged(schema_response(call, std::move(stored.schema)), stored.info.revision);
}

Response put_schema(const Call& call) {
  return store_upload(call, [&](Schema schema) {
    schema.id = call.names[0];
    schema.masked |= call.flag("masked");
    return call.kb.put_schema(std::move(schema), call.author());
  });
}

Response delete_schema(const Call& call) {
  call.kb.delete_schema(call.names[0], call.author());
  return {204};
}

Response post_samples(const Call& call) {
  return store_upload(call,
                      [&](const Schema& data) { return call.kb.attach_samples(call.names[0], data, call.author()); });
}

Response list_versions(const Call& call) { return json_response({{"items", call.kb.versions(call.names[0])}}); }

Response get_diff(const Call& call) {
  return json_response(call.kb.diff(call.names[0], version_parameter(call, "from"), version_parameter(call, "to")));
}

}  // namespace mkb

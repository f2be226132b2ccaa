// Mappings in and out as files, and from a mapping to data.
#include <fmt/format.h>

#include <sstream>

#include "codec/mapping_json.h"
#include "exporters/apply.h"
#include "exporters/value_map.h"
#include "importers/import_mapping.h"
#include "server/answers.h"
#include "server/handlers.h"

namespace mkb {
namespace {

constexpr size_t kConsultedMappings = 200;  // for the value maps that they already have

// The mapping that the path names, with its schemas.
struct NamedMapping {
  explicit NamedMapping(const Call& call)
      : mapping(call.kb.mapping(call.names[0], call.names[1]).decisions),
        source(call.kb.schema(call.names[0]).schema),
        target(call.kb.schema(call.names[1]).schema) {}

  MappedSchemas view() const { return {source, target, mapping}; }

  Mapping mapping;
  Schema source, target;
};

}  // namespace

Response post_import(const Call& call) {
  const ImportedMapping imported =
      import_mapping(call.request.body, call.import_options(), call.kb.schema(call.names[0]).schema,
                     call.kb.schema(call.names[1]).schema);
  MappingEdit edit{imported.decisions};
  edit.decisions.source = call.names[0];
  edit.decisions.target = call.names[1];
  const StoredMapping stored =
      call.flag("replace") ? call.kb.put_mapping(edit, call.author()) : call.kb.patch_mapping(edit, call.author());
  Json answer = stored_mapping_json(stored);
  answer["notes"] = imported.notes;
  return tagged(json_response(answer), stored.revision);
}

Response get_export(const Call& call) {
  const ExportFormat& format = export_format(call.text("format"));
  const ExportOptions options{call.text("table"), call.text("name"), call.text("target_table")};
  Response response = text_response(format.write(NamedMapping(call).view(), options), format.content_type);
  // Both ids are stored ones, so they hold nothing that a header would have to escape.
  response.headers["content-disposition"] =
      fmt::format(R"(attachment; filename="{}-to-{}.{}")", call.names[0], call.names[1], format.extension);
  return response;
}

Response get_value_map(const Call& call) {
  const NamedMapping named(call);
  std::vector<Mapping> others;
  for (const MappingInfo& other : call.kb.mappings({.limit = kConsultedMappings}, "", call.names[1]).items) {
    try {
      if (other.source != call.names[0]) others.push_back(call.kb.mapping(other.source, other.target).decisions);
    } catch (const Error& error) {
      if (error.fault() != Fault::not_found) throw;  // it was deleted after it was listed
    }
  }
  const ValueMapProposal proposal = propose_value_map(named.view(), call.text("element"), others);
  return json_response(
      {{"target", call.text("element")}, {"rule", rule_json(proposal.rule)}, {"unmapped", proposal.unplaced}});
}

Response post_apply(const Call& call) {
  const ApplyOptions options{call.import_options(), call.text("target_table"), call.flag("raw")};
  std::ostringstream csv;
  Json answer = apply_mapping(call.request.body, NamedMapping(call).view(), options, csv);
  answer["csv"] = std::move(csv).str();
  return json_response(answer);
}

}  // namespace mkb

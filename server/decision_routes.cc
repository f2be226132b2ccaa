// What people decide: mappings and domains, with their history.
#include "codec/domain_json.h"
#include "codec/mapping_json.h"
#include "server/answers.h"
#include "server/handlers.h"

namespace mkb {
namespace {

MappingEdit edit_in_body(const Call& call) {
  const Json body = parse_json(call.request.body);
  MappingEdit edit = read_mapping_edit(Field(body));
  edit.decisions.source = call.names[0];
  edit.decisions.target = call.names[1];
  return edit;
}

Response mapping_response(const StoredMapping& stored) {
  return tagged(json_response(stored_mapping_json(stored)), stored.revision);
}

Response domain_response(const StoredDomain& stored) { return tagged(json_response(stored), stored.revision); }

}  // namespace

Response list_mappings(const Call& call) {
  return json_response(call.kb.mappings(call.page(), call.filter("source"), call.filter("target")));
}

Response get_mapping(const Call& call) { return mapping_response(call.kb.mapping(call.names[0], call.names[1])); }

Response put_mapping(const Call& call) {
  return mapping_response(call.kb.put_mapping(edit_in_body(call), call.author()));
}

Response patch_mapping(const Call& call) {
  return mapping_response(call.kb.patch_mapping(edit_in_body(call), call.author()));
}

Response delete_mapping(const Call& call) {
  call.kb.delete_mapping(call.names[0], call.names[1], call.author());
  return {204};
}

Response list_domains(const Call& call) { return json_response(call.kb.domains(call.page())); }

Response get_domain(const Call& call) { return domain_response(call.kb.domain(call.names[0])); }

Response put_domain(const Call& call) {
  const Json body = parse_json(call.request.body);
  return domain_response(call.kb.put_domain(call.names[0], read_domain(Field(body)), call.author()));
}

Response delete_domain(const Call& call) {
  call.kb.delete_domain(call.names[0], call.author());
  return {204};
}

Response get_suggestions(const Call& call) {
  return json_response({{"constraints", constraints_json(call.kb.suggested_constraints(call.names[0]))}});
}

Response list_history(const Call& call) {
  const std::string schema = call.filter("schema"), target = call.filter("target");
  if (schema.empty() && !target.empty()) throw Problem(400, "`target` names half of a mapping. Give `schema` too.");
  return json_response(call.kb.history(call.page(), schema, target));
}

Response get_change(const Call& call) { return json_response(call.kb.audit_record(call.number())); }

Response post_undo(const Call& call) {
  const AuditRecord undo = call.kb.undo(call.number(), call.author());
  const bool exists = undo.target.empty() ? undo.domain_after.has_value()
                                          : !call.kb.mappings({}, undo.schema, undo.target).items.empty();
  return tagged(json_response(undo), exists ? undo.revision : 0);
}

}  // namespace mkb

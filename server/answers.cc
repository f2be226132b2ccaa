#include "server/answers.h"

#include <fmt/chrono.h>

#include "codec/domain_json.h"
#include "codec/mapping_json.h"

namespace mkb {

std::string time_text(int64_t milliseconds) {
  return fmt::format("{:%FT%T}.{:03}Z", fmt::gmtime(milliseconds / 1000), milliseconds % 1000);
}

void to_json(Json& json, const SchemaInfo& info) {
  json = {
      {"id", info.id},         {"version", info.version},   {"revision", info.revision}, {"time", time_text(info.time)},
      {"format", info.format}, {"elements", info.elements}, {"masked", info.masked},     {"domain", info.domain}};
}

void to_json(Json& json, const SchemaPut& put) {
  json = put.info;
  json["created"] = put.created;
  json["changed"] = put.changed;
  json["stale"] = put.stale;
  if (!put.ignored.empty()) json["ignored"] = put.ignored;
}

void to_json(Json& json, const SchemaDiff& diff) {
  json = {{"from", diff.from},       {"to", diff.to},          {"added", diff.added},
          {"removed", diff.removed}, {"moved", Json::array()}, {"changed", Json::array()}};
  for (const auto& move : diff.moved) json["moved"].push_back({{"from", move.from}, {"to", move.to}});
  for (const auto& change : diff.changed) {
    json["changed"].push_back(
        {{"path", change.path}, {"field", change.field}, {"from", change.from}, {"to", change.to}});
  }
}

void to_json(Json& json, const MappingInfo& info) {
  json = {{"source", info.source},     {"target", info.target},
          {"revision", info.revision}, {"correspondences", info.correspondences},
          {"rejected", info.rejected}, {"unmatched", info.unmatched},
          {"stale", info.stale}};
}

void to_json(Json& json, const StoredDomain& stored) {
  json = {{"id", stored.id}, {"revision", stored.revision}};
  json.update(domain_json(stored.domain));
  if (!stored.stale.empty()) json["stale"] = stored.stale;
}

void to_json(Json& json, const AuditRecord& record) {
  json = {{"revision", record.revision},
          {"time", time_text(record.time)},
          {"who", record.who},
          {"action", action_name(record.action)}};
  if (!record.schema.empty()) json["schema"] = record.schema;
  if (!record.target.empty()) json["target"] = record.target;
  if (record.version > 0) json["version"] = record.version;
  if (record.undoes > 0) json["undoes"] = record.undoes;
  if (record.erased) {
    json["erased"] = true;
  } else if (!record.target.empty()) {
    json["added"] = decisions_json(record.added);
    json["removed"] = decisions_json(record.removed);
  }
  if (record.domain_before) json["domain_before"] = domain_json(*record.domain_before);
  if (record.domain_after) json["domain_after"] = domain_json(*record.domain_after);
}

void to_json(Json& json, const SearchHit& hit) {
  json = {{"schema", hit.schema}, {"path", hit.path}, {"score", hit.score}};
  if (hit.path.empty()) json.erase("path");
}

void to_json(Json& json, const Job& job) {
  json = {{"id", job.id},
          {"kind", "retrain"},
          {"state", job_state_name(job.state)},
          {"progress", job.progress},
          {"automatic", job.automatic},
          {"created", time_text(job.created)}};
  if (job.finished > 0) json["finished"] = time_text(job.finished);
  if (!job.error.empty()) json["error"] = job.error;
}

void to_json(Json& json, const Statistics& statistics) {
  json = {{"revision", statistics.revision},     {"trained_revision", statistics.trained_revision},
          {"schemas", statistics.schemas},       {"elements", statistics.elements},
          {"mappings", statistics.mappings},     {"domains", statistics.domains},
          {"disk_bytes", statistics.disk_bytes}, {"erasing", statistics.erasing}};
  if (!statistics.fault.empty()) json["fault"] = statistics.fault;
}

void to_json(Json& json, const AccuracyPoint& point) {
  json = {
      {"mappings", point.mappings}, {"elements", point.elements}, {"top1", point.top1}, {"accepted", point.accepted}};
}

void to_json(Json& json, const ApplyReport& report) {
  json = {{"rows", report.rows}, {"violations", Json::array()}, {"notes", report.notes}};
  for (const auto& [target, problem, count, examples] : report.violations) {
    Json shown = Json::array();
    for (const auto& [row, value] : examples) shown.push_back({{"row", row}, {"value", value}});
    json["violations"].push_back({{"target", target}, {"problem", problem}, {"count", count}, {"examples", shown}});
  }
}

}  // namespace mkb

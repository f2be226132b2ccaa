// The knowledge base's answers as JSON. nlohmann finds these by their arguments, so `Json(job)` works, and so do lists.
#pragma once

#include <string>

#include "codec/json.h"
#include "exporters/apply.h"
#include "mkb/memory/memory.h"
#include "mkb/store/records.h"

namespace mkb {

// RFC 3339, in UTC.
std::string time_text(int64_t milliseconds);

void to_json(Json& json, const SchemaInfo& info);
void to_json(Json& json, const SchemaPut& put);
void to_json(Json& json, const SchemaDiff& diff);
void to_json(Json& json, const MappingInfo& info);
void to_json(Json& json, const StoredDomain& stored);
void to_json(Json& json, const AuditRecord& record);
void to_json(Json& json, const SearchHit& hit);
void to_json(Json& json, const Job& job);
void to_json(Json& json, const Statistics& statistics);
void to_json(Json& json, const AccuracyPoint& point);
void to_json(Json& json, const ApplyReport& report);

template <class T>
void to_json(Json& json, const Page<T>& page) {
  json = {{"items", page.items}, {"next", page.next.empty() ? Json() : Json(page.next)}};
}

}  // namespace mkb

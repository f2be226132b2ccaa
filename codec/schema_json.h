// A schema as JSON. One form serves as the native format (*.mkb.json), the API's answer and a dump, and loses nothing.
#pragma once

#include "codec/json.h"
#include "schema/schema.h"

namespace mkb {

// Element::records is of use only to a program that will read the schema back, so an answer may leave it out.
enum class Records { omit, keep };

Json schema_to_json(const Schema& schema, Records records = Records::omit);

// The result is linked and typed, with its samples bounded. Only `elements` and their `path` are required.
// `type` may be any word: one that stands without `declared_type` and `leaf` is kept as the declared type.
Schema schema_from_json(const Field& json);

}  // namespace mkb

// The Type of an element, from what its file declares or else from its values.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "schema/schema.h"

namespace mkb {

// Knows the type names of SQL's dialects, XSD, JSON Schema, Avro, Table Schema and web forms, in any letter case:
// "NUMBER(8,2)", "xs:dateTime", "timestamp with time zone", "select". Unknown for any other word.
Type type_of_declaration(std::string_view declared);

// Unknown for a blank, or a mark for a missing value such as "N/A". A number with a leading zero is a string.
Type type_of_value(std::string_view value);

// The narrowest type that fits nearly all of them.
Type type_of_values(std::span<const std::string> values);

// Gives each linked element of unknown type the type of its declaration, or else of its values, or else `object` if it
// has children.
void infer_types(Schema& schema);

}  // namespace mkb

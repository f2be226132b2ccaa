// The importers of nested data. Each streams its file, so memory does not grow with its length.
#pragma once

#include "importers/formats.h"

namespace mkb {

// An attribute is an element named "@name". Names are local: a namespace prefix is dropped.
Schema read_xml_data(const Input& input);

// One document or many, on a line each or not. An array adds no segment to a path.
Schema read_json_data(const Input& input);

}  // namespace mkb

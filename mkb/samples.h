// What the store does to a schema's sample values. Pure functions.
#pragma once

#include <string>
#include <string_view>

#include "schema/schema.h"

namespace mkb {

// Each capital is 'A', each digit '9', and any other letter, or character beyond ASCII, 'a'. The rest stays.
std::string shape_of_value(std::string_view value);

// Leaves only the shapes. Shapes repeat where values do not, so they no longer count as records.
void mask_samples(Schema& schema);

// Gives a schema without values those of an earlier version, where the paths are the same.
void keep_samples(Schema& schema, const Schema& earlier);

}  // namespace mkb

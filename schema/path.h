// An element's path is a JSON Pointer (RFC 6901).
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace mkb {

// The path of `name` below `parent`, which is empty at the top.
std::string child_path(std::string_view parent, std::string_view name);

// Empty for an element at the top.
std::string_view parent_path(std::string_view path);

// The last segment, unescaped.
std::string path_name(std::string_view path);

// Every segment, unescaped.
std::vector<std::string> path_names(std::string_view path);

}  // namespace mkb

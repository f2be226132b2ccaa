#include "schema/path.h"

#include <algorithm>

namespace mkb {

std::string child_path(std::string_view parent, std::string_view name) {
  std::string path(parent);
  path += '/';
  for (const char c : name) {
    if (c == '~') {
      path += "~0";
    } else if (c == '/') {
      path += "~1";
    } else {
      path += c;
    }
  }
  return path;
}

std::string_view parent_path(std::string_view path) {
  const size_t slash = path.rfind('/');
  return path.substr(0, slash == std::string_view::npos ? 0 : slash);
}

std::string path_name(std::string_view path) {
  std::string name;
  for (size_t i = path.rfind('/') + 1; i < path.size(); ++i) {
    if (path[i] == '~' && i + 1 < path.size()) {
      name += path[++i] == '1' ? '/' : '~';
    } else {
      name += path[i];
    }
  }
  return name;
}

std::vector<std::string> path_names(std::string_view path) {
  std::vector<std::string> names;
  for (; !path.empty(); path = parent_path(path)) names.push_back(path_name(path));
  std::ranges::reverse(names);
  return names;
}

}  // namespace mkb

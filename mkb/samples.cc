#include "mkb/samples.h"

#include <unordered_map>

namespace mkb {

std::string shape_of_value(std::string_view value) {
  std::string shape;
  for (const char c : value) {
    if (c >= '0' && c <= '9') {
      shape += '9';
    } else if (c >= 'A' && c <= 'Z') {
      shape += 'A';
    } else if ((c >= 'a' && c <= 'z') || (c & 0xc0) == 0xc0) {
      shape += 'a';
    } else if ((c & 0x80) == 0) {
      shape += c;
    }
  }
  return shape;
}

void mask_samples(Schema& schema) {
  schema.masked = true;
  for (Element& element : schema.elements) {
    for (std::string& value : element.values) value = shape_of_value(value);
    element.records.clear();
  }
}

void keep_samples(Schema& schema, const Schema& earlier) {
  std::unordered_map<std::string_view, const Element*> sampled;
  for (const Element& element : earlier.elements) {
    if (!element.values.empty()) sampled[element.path] = &element;
  }
  for (Element& element : schema.elements) {
    const auto found = sampled.find(element.path);
    if (found == sampled.end()) continue;
    element.values = found->second->values;
    element.records = found->second->records;
    if (element.type == Type::unknown) element.type = found->second->type;
  }
}

}  // namespace mkb

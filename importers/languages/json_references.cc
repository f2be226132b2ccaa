#include "importers/languages/json_references.h"

#include <fmt/format.h>
#include <libxml/uri.h>

#include <charconv>

#include "importers/text.h"
#include "schema/error.h"
#include "schema/path.h"

namespace mkb {
namespace {

std::string absolute_id(const std::string& base, const std::string& id) {
  xmlChar* uri =
      xmlBuildURI(reinterpret_cast<const xmlChar*>(id.c_str()), reinterpret_cast<const xmlChar*>(base.c_str()));
  std::string copy = uri == nullptr ? "" : reinterpret_cast<const char*>(uri);
  xmlFree(uri);
  return copy;
}

// Draft 4 wrote `id`, which in an example or a list of properties is just a name.
std::string id_of(const Json& json) {
  const Json& id = at(json, at(json, "$id").is_null() && !at(json, "type").is_null() ? "id" : "$id");
  return id.is_string() ? text_of(id) : "";
}

}  // namespace

References::References(const Input& input) : input_(input) { main_ = load({input.name, input.bytes}).json; }

const References::Resource& References::load(const Included& file) {
  if (const auto found = files_.find(file.name); found != files_.end()) return found->second;
  const Json& json = documents_[file.name] = parse_document(file, input_.options.encoding);
  const std::string id = id_of(json);
  const Resource& loaded = files_[file.name] = {&json, file.name, id.substr(0, id.find('#'))};
  index(json, &loaded);
  return loaded;
}

void References::index(const Json& json, const Resource* scope) {
  for (const Json& item : items_of(json)) index(item, scope);
  if (!json.is_object()) return;
  const std::string id = id_of(json);
  if (id.starts_with('#')) {
    anchors_[{scope->json, id.substr(1)}] = &json;
  } else if (!id.empty()) {
    const std::string address = absolute_id(scope->id, id.substr(0, id.find('#')));
    const Resource& inner = identified_.try_emplace(address, Resource{&json, scope->file, address}).first->second;
    if (inner.json == &json) scope = &inner;
  }
  for (const auto& [key, value] : entries_of(json)) {
    if (value.is_string() && (key == "$anchor" || key == "$dynamicAnchor"))
      anchors_[{scope->json, text_of(value)}] = &json;
    if (value.is_string() && key == "$ref") references_[&json] = {scope};
    index(value, scope);
  }
}

const References::Resource* References::resource(const Resource& scope, const std::string& address) {
  if (address.empty()) return &scope;
  if (const auto found = identified_.find(absolute_id(scope.id, address)); found != identified_.end())
    return &found->second;
  for (const char* extension : {"", ".json", ".schema.json"}) {
    if (const auto file = find_included(input_.files, scope.file, address + extension)) return &load(*file);
  }
  return nullptr;
}

const Json* References::locate(const Resource& resource, const std::string& fragment) {
  if (const auto found = anchors_.find({resource.json, fragment}); found != anchors_.end()) return found->second;
  const Json* json = resource.json;
  if (fragment.empty() || fragment == "/") return json;
  for (const std::string& name : path_names(fragment.starts_with('/') ? fragment : "/" + fragment)) {
    if (json->is_array()) {
      size_t place = json->size();
      std::from_chars(name.data(), name.data() + name.size(), place);
      json = place < json->size() ? &(*json)[place] : nullptr;
    } else {
      const auto [keys, fresh] = keys_.try_emplace(json);
      for (const auto& [key, value] : fresh ? entries_of(*json) : entries_of({})) keys->second.try_emplace(key, &value);
      const auto found = keys->second.find(name);
      json = found == keys->second.end() ? nullptr : found->second;
    }
    if (json == nullptr) break;
  }
  return json;
}

const Json& References::follow(const Json& json) {
  static const Json kNothing;
  const auto found = references_.find(&json);
  if (found == references_.end()) return kNothing;
  Reference& reference = found->second;
  if (reference.target != nullptr) return *reference.target;
  const std::string text = text_of(at(json, "$ref"));
  const std::string address = text.substr(0, text.find('#'));
  const std::string fragment = percent_decoded(text.substr(std::min(text.size(), address.size() + 1)));
  const Resource* scope = resource(*reference.scope, address);
  if (scope == nullptr) {
    add_note(notes, fmt::format("{}: the upload lacks \"{}\", so what refers to it has no content. {}",
                                reference.scope->file, address, kIncludeFix));
    return *(reference.target = &kNothing);
  }
  reference.target = locate(*scope, fragment);
  // Generators put an $id on inner schemas and still point from the top of the file.
  if (reference.target == nullptr) reference.target = locate(files_.at(scope->file), fragment);
  if (reference.target == nullptr) {
    throw Error(
        Fault::invalid,
        fmt::format("{}: the $ref \"{}\" points at nothing. Correct it, or upload the file again if it was cut short.",
                    reference.scope->file, text));
  }
  return *reference.target;
}

const Json& References::resolved(const Json& json) {
  const Json* end = &json;
  for (size_t steps = 0; steps < kMaxDepth && references_.contains(end); ++steps) end = &follow(*end);
  return *end;
}

}  // namespace mkb

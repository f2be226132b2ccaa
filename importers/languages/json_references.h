// Follows the $ref of JSON Schema and OpenAPI, within the upload.
#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "importers/languages/document.h"

namespace mkb {

class References {
 public:
  explicit References(const Input& input);

  const Json& main() const { return *main_; }

  // What the $ref of `json` names. Null if it has none, or if its file is not in the upload, which is noted.
  // Throws Error if the file is there and lacks the place.
  const Json& follow(const Json& json);

  // The end of a chain of $ref that starts at `json`.
  const Json& resolved(const Json& json);

  std::vector<std::string> notes;

 private:
  struct Resource {  // a file, or a schema with an $id of its own
    const Json* json;
    std::string file;
    std::string id;
  };
  struct Reference {
    const Resource* scope;
    const Json* target = nullptr;
  };

  const Resource& load(const Included& file);
  void index(const Json& json, const Resource* scope);
  const Resource* resource(const Resource& scope, const std::string& address);
  const Json* locate(const Resource& resource, const std::string& fragment);

  const Input& input_;
  const Json* main_;
  std::map<std::string, Json> documents_;
  std::map<std::string, Resource> files_, identified_;
  std::map<std::pair<const Json*, std::string>, const Json*> anchors_;
  std::unordered_map<const Json*, Reference> references_;
  std::unordered_map<const Json*, std::unordered_map<std::string_view, const Json*>> keys_;
};

}  // namespace mkb

// Where a command's requests go: to the route table in this process (--data DIR, or no store), or to a server
// (--server URL). So each command is written once. A refusal is thrown as an Error.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "codec/json.h"
#include "mkb/knowledge_base.h"
#include "server/http/message.h"
#include "tools/cli/command.h"

namespace mkb {
struct Service;
}

namespace mkb::cli {

Option data_option();
Option encoder_option();
Options store_options();  // those two, and --server
Options pair_options();   // SOURCE and TARGET, as ids

// From --encoder, MKB_ENCODER and MKB_FUSION_MODEL, or else the encoder that was installed with the program.
ModelOptions model_options(const Arguments& arguments);

// From --data or MKB_DATA. Throws Misuse if neither is given.
std::string data_folder(const Arguments& arguments);

// From --server, or from MKB_SERVER unless --data is given. Empty if the work is local.
std::string server_url(const Arguments& arguments);

// Whether a folder or a server is named.
bool has_store(const Arguments& arguments);

// An element's path, whose leading slash may have been left out.
std::string typed_path(const std::string& text);

// The target /v1/SEGMENTS?QUERY.
std::string v1(std::vector<std::string> segments, Query query = {});

class Backend {
 public:
  // With no `access`, it reads the store if one is named, and otherwise works without one.
  Backend(const Arguments& arguments, std::optional<Access> access);
  ~Backend();

  // A streamed body goes to `sink`.
  Response send(Request request, const Sink& sink = {});

  // Null stands for no body, both ways.
  Json call(std::string method, std::string target, const Json& body = {}, Headers headers = {});
  Json get(std::string target) { return call("GET", std::move(target)); }

  // Null if the answer is 404.
  Json find(std::string target);

  // The headers that make a write to `target` fail if someone else changes it from now on.
  Headers unless_changed(std::string target);

  // The items of a list, page after page.
  Json list(const std::vector<std::string>& segments, Query query = {}, size_t most = SIZE_MAX);

  // Takes what was deleted or masked out of a folder's files before the command ends. A server does so by itself.
  void finish_erasing();

 private:
  std::string url_;
  std::unique_ptr<KnowledgeBase> kb_;
  std::unique_ptr<Service> service_;
};

// With --json, prints the answer and returns true.
bool answered_in_json(const Arguments& arguments, const Json& answer);

}  // namespace mkb::cli

#include "tools/cli/backend.h"

#include <fmt/format.h>
#include <pwd.h>
#include <unistd.h>

#include "server/api.h"
#include "server/http/client.h"
#include "tools/cli/terminal.h"

namespace mkb::cli {
namespace {

std::string user_name() {
  const passwd* user = getpwuid(geteuid());
  return user == nullptr ? "local" : user->pw_name;
}

Error refusal(const Response& response) {
  const Fault fault = response.status == 404  ? Fault::not_found
                      : response.status > 500 ? Fault::unavailable
                                              : Fault::invalid;
  if (value_of(response.headers, "content-type") != "application/problem+json") {
    return {fault, fmt::format("The answer has status {}, and is not from mkb. Check the URL and the proxy.",
                               response.status)};
  }
  const Json problem = parse_json(response.body);
  return {fault, Field(problem)["detail"].text()};
}

}  // namespace

Option data_option() { return {"--data", "DIR", "The store's folder (or MKB_DATA)"}; }

Option encoder_option() { return {"--encoder", "DIR|none", "Another sentence encoder (or MKB_ENCODER)"}; }

Options store_options() {
  return {data_option(),
          {"--server", "URL", "A running server (or MKB_SERVER), with the token in MKB_TOKEN"},
          encoder_option()};
}

Options pair_options() {
  return {{"SOURCE", "", "The source schema's id", Option::required},
          {"TARGET", "", "The target schema's id", Option::required}};
}

ModelOptions model_options(const Arguments& arguments) {
  ModelOptions models{arguments.text("--encoder", environment("MKB_ENCODER")), environment("MKB_FUSION_MODEL")};
  if (models.encoder == "none") {
    models.encoder.clear();
  } else if (models.encoder.empty()) {
    const auto installed = std::filesystem::read_symlink("/proc/self/exe").parent_path() / "../share/mkb/encoder";
    if (std::filesystem::exists(installed)) models.encoder = installed.lexically_normal();
  }
  return models;
}

std::string data_folder(const Arguments& arguments) {
  std::string folder = arguments.text("--data", environment("MKB_DATA"));
  if (folder.empty()) throw Misuse("This needs a store. Name its folder with --data DIR.");
  return folder;
}

std::string server_url(const Arguments& arguments) {
  if (arguments.has("--data") && arguments.has("--server")) throw Misuse("Give --data or --server, not both.");
  return arguments.has("--data") ? "" : arguments.text("--server", environment("MKB_SERVER"));
}

bool has_store(const Arguments& arguments) {
  return arguments.has("--data") || !environment("MKB_DATA").empty() || !server_url(arguments).empty();
}

std::string typed_path(const std::string& text) { return text.starts_with('/') ? text : "/" + text; }

std::string v1(std::vector<std::string> segments, Query query) {
  segments.insert(segments.begin(), "v1");
  return write_target({std::move(segments), std::move(query)});
}

Backend::Backend(const Arguments& arguments, std::optional<Access> access) : url_(server_url(arguments)) {
  if (!url_.empty()) {
    if (arguments.has("--encoder")) throw Misuse("A server uses its own encoder. Leave out --encoder.");
    return;
  }
  const std::string folder = access || has_store(arguments) ? data_folder(arguments) : "";
  kb_ = std::make_unique<KnowledgeBase>(OpenOptions{.folder = folder,
                                                    .access = access.value_or(Access::read_only),
                                                    .models = model_options(arguments),
                                                    .auto_retrain = false});
  service_ = std::make_unique<Service>(*kb_, folder);
}

Backend::~Backend() = default;

Response Backend::send(Request request, const Sink& sink) {
  const std::string token = environment("MKB_TOKEN");
  if (!token.empty()) request.headers["authorization"] = "Bearer " + token;
  Response response = service_ ? answer_request(*service_, request, request.method == "GET" ? "" : user_name())
                               : send_request(url_, std::move(request), sink);
  if (response.status >= 300) throw refusal(response);
  if (response.stream) response.stream(sink);
  return response;
}

Json Backend::call(std::string method, std::string target, const Json& body, Headers headers) {
  if (!body.is_null()) headers["content-type"] = "application/json";
  const Response response =
      send({std::move(method), std::move(target), body.is_null() ? "" : dump_json(body), std::move(headers)});
  return response.body.empty() ? Json() : parse_json(response.body);
}

Json Backend::find(std::string target) {
  try {
    return get(std::move(target));
  } catch (const Error& error) {
    if (error.fault() != Fault::not_found) throw;
    return {};
  }
}

Headers Backend::unless_changed(std::string target) {
  const Json now = find(std::move(target));
  return {{"if-match", fmt::format("\"{}\"", now.is_null() ? 0 : now.at("revision").get<uint64_t>())}};
}

Json Backend::list(const std::vector<std::string>& segments, Query query, size_t most) {
  constexpr size_t kPage = 1000;
  Json items = Json::array();
  while (items.size() < most) {
    query["limit"] = std::to_string(std::min(kPage, most - items.size()));
    Json page = get(v1(segments, query));
    for (Json& item : page.at("items")) items.push_back(std::move(item));
    if (page.at("next").is_null()) break;
    query["after"] = page.at("next");
  }
  return items;
}

void Backend::finish_erasing() {
  if (kb_ && kb_->statistics().erasing) kb_->compact();
}

bool answered_in_json(const Arguments& arguments, const Json& answer) {
  if (arguments.has("--json")) emit(dump_json(answer) + "\n");
  return arguments.has("--json");
}

}  // namespace mkb::cli

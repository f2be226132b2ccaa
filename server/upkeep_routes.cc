// Looking after the server: health, statistics, jobs and backups.
#include <fmt/chrono.h>

#include <boost/iostreams/stream.hpp>

#include "mkb/maintenance.h"
#include "server/answers.h"
#include "server/handlers.h"

extern "C" const char mkb_openapi_begin[], mkb_openapi_end[];

namespace mkb {
namespace {

struct SinkDevice {
  using char_type = char;
  using category = boost::iostreams::sink_tag;

  std::streamsize write(const char* bytes, std::streamsize size) const {
    (*sink)(std::string_view(bytes, size));
    return size;
  }

  const Sink* sink;
};

}  // namespace

Response get_health(const Call& call) {
  const std::string encoder = call.kb.encoder_name();
  return json_response(
      {{"status", "ok"}, {"version", MKB_VERSION}, {"encoder", encoder.empty() ? Json() : Json(encoder)}});
}

Response get_openapi(const Call&) { return text_response({mkb_openapi_begin, mkb_openapi_end}, "application/json"); }

Response get_statistics(const Call& call) {
  Json answer = call.kb.statistics();
  answer["accuracy"] = call.kb.accuracy();
  return json_response(answer);
}

Response get_metrics(const Call& call) {
  return text_response(call.service.metrics.text(call.kb.statistics()), "text/plain; version=0.0.4; charset=utf-8");
}

Response list_jobs(const Call& call) { return json_response({{"items", call.kb.jobs()}}); }

Response post_job(const Call& call) {
  const Json body = parse_json(call.request.body);
  const Field kind = Field(body).only({"kind"})["kind"];
  if (kind.json() != "retrain") kind.fail("must be retrain");
  return json_response(call.kb.start_retraining(call.who), 202);
}

Response get_job(const Call& call) { return json_response(call.kb.job(call.number())); }

Response cancel_job(const Call& call) { return json_response(call.kb.cancel_job(call.number())); }

Response get_dump(const Call& call) {
  call.take_long();
  Response response = text_response("", "application/x-ndjson");
  response.stream = [folder = call.service.folder, turn = call.turn](const Sink& sink) {
    boost::iostreams::stream<SinkDevice> out(SinkDevice{&sink}, 64 << 10);
    out.exceptions(std::ios::badbit);
    dump_store(folder, out);
    out.flush();
  };
  return response;
}

Response post_backup(const Call& call) {
  if (call.service.backups.empty()) {
    throw Problem(409, "The server has no folder for backups. Start it with --backup-dir DIR.");
  }
  call.take_long();
  const std::string name = fmt::format("{:%Y%m%dT%H%M%SZ}", fmt::gmtime(now_in_milliseconds() / 1000));
  return json_response({{"name", name}, {"statistics", copy_store(call.service.folder, call.service.backups / name)}},
                       201);
}

}  // namespace mkb

// What a request from the network passes on its way to the route table: the guard, the limits, the page, the log and
// the metrics. It is a Listener's handler, and is safe from many threads.
#pragma once

#include <atomic>
#include <string>

#include "server/api.h"
#include "server/guard.h"
#include "server/http/listener.h"

namespace mkb {

// A line of the log, in JSON, for something other than a request.
std::string event_line(std::string_view message);

class Gateway {
 public:
  // `log` gets a line of JSON for each request, or with `quiet` for each that the server failed.
  // No line holds a body, a query or a header, where samples and secrets are.
  Gateway(Service& service, Guard guard, Sink log, bool quiet = false);

  Response operator()(Request& request, const BodyReader& read_body);

 private:
  struct Visit;
  Response respond(Request& request, const BodyReader& read_body, Visit& visit);

  Service& service_;
  Guard guard_;
  Sink log_;
  bool quiet_;
  std::atomic<uint64_t> next_id_;
};

}  // namespace mkb

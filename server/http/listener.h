// An HTTP/1.1 server. Each connection has a thread of its own, so a request is answered with no hand-over between
// threads, and a long one holds up no other.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "server/http/message.h"

namespace mkb {

struct ListenerLimits {
  size_t connections = 512;
  size_t bodies = size_t{1} << 30;  // bytes of all the request bodies that are held at once
  std::chrono::milliseconds idle = std::chrono::minutes(6);
  // A client may be silent this long within a request or a response, and fall this far behind `slowest`.
  std::chrono::milliseconds patience = std::chrono::seconds(30);
  size_t slowest = 10'000;  // bytes a second
};

// Fills in the request's body. Throws Problem if it is longer than `limit`, malformed or too slow, or on overload.
using BodyReader = std::function<void(size_t limit)>;

// Gets a request as soon as its header is in, so that it can refuse one without reading the body.
using HttpHandler = std::function<Response(Request&, const BodyReader&)>;

// Whether the text is an IP address that only this machine can reach.
bool is_loopback(const std::string& address);

class Listener {
 public:
  // Binds an IP address and starts to serve. Port 0 picks a free one. Throws Error if it cannot bind.
  Listener(const std::string& address, uint16_t port, HttpHandler handler, const ListenerLimits& limits = {});

  // Stops accepting, closes the idle connections, and waits for the requests under way.
  ~Listener();

  uint16_t port() const;
  std::string url() const;

 private:
  class Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace mkb

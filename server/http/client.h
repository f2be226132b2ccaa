// An HTTP/1.1 client. Over https it verifies the server's certificate against the system's trust store.
#pragma once

#include <string>

#include "server/http/message.h"

namespace mkb {

// Sends one request to the server at `url`, which may end in a path prefix. With a sink, the body of a 2xx response
// goes there as it comes. Throws Error if the URL is malformed, or if no whole response arrives.
Response send_request(const std::string& url, Request request, const Sink& sink = {});

}  // namespace mkb

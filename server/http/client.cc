#include "server/http/client.h"

#include <fmt/format.h>

#include <boost/asio/connect.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>
#include <boost/url/parse.hpp>

#include "schema/error.h"
#include "schema/text.h"

namespace mkb {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;

Response round_trip(auto& stream, const http::request<http::string_body>& request, const Sink& sink) {
  // A server that refuses an upload may stop reading it. Its response says why, so that is read in any case.
  boost::system::error_code ignored;
  http::write(stream, request, ignored);

  boost::beast::flat_buffer buffer;
  std::string part(64 << 10, '\0');
  buffer.reserve(part.size());
  http::response_parser<http::buffer_body> parser;
  parser.body_limit(std::numeric_limits<uint64_t>::max());
  http::read_header(stream, buffer, parser);
  Response response{static_cast<int>(parser.get().result_int())};
  for (const auto& field : parser.get()) response.headers[ascii_lower(field.name_string())] = field.value();

  const Sink keep = [&](std::string_view bytes) { response.body += bytes; };
  while (!parser.is_done()) {
    parser.get().body() = {.data = part.data(), .size = part.size()};
    boost::system::error_code error;
    http::read(stream, buffer, parser, error);
    if (error && error != http::error::need_buffer) throw boost::system::system_error(error);
    (sink && response.status < 300 ? sink : keep)({part.data(), part.size() - parser.get().body().size});
  }
  return response;
}

}  // namespace

Response send_request(const std::string& url, Request request, const Sink& sink) {
  const auto parsed = boost::urls::parse_absolute_uri(url);
  const bool secure = parsed && parsed->scheme_id() == boost::urls::scheme::https;
  if (!parsed || (!secure && parsed->scheme_id() != boost::urls::scheme::http) || parsed->has_userinfo() ||
      parsed->encoded_host().empty()) {
    throw Error(Fault::invalid, "The server's URL is malformed. Write it like http://127.0.0.1:8742.");
  }
  std::string prefix(parsed->encoded_path());
  if (prefix.ends_with('/')) prefix.pop_back();

  http::request<http::string_body> message(http::string_to_verb(request.method), prefix + request.target, 11);
  message.set(http::field::host, std::string(parsed->encoded_host_and_port()));
  message.keep_alive(false);
  for (const auto& [name, value] : request.headers) message.set(name, value);
  message.body() = std::move(request.body);
  message.prepare_payload();

  try {
    asio::io_context context;
    asio::ip::tcp::socket socket(context);
    const std::string host = parsed->host_address();
    const std::string port = parsed->has_port() ? std::string(parsed->port()) : secure ? "443" : "80";
    asio::connect(socket, asio::ip::tcp::resolver(context).resolve(host, port));
    socket.set_option(asio::ip::tcp::no_delay(true));
    if (!secure) return round_trip(socket, message, sink);

    asio::ssl::context trust(asio::ssl::context::tls_client);
    trust.set_default_verify_paths();
    trust.set_verify_mode(asio::ssl::verify_peer);
    asio::ssl::stream<asio::ip::tcp::socket&> stream(socket, trust);
    stream.set_verify_callback(asio::ssl::host_name_verification(host));
    SSL_set_tlsext_host_name(stream.native_handle(), host.c_str());
    stream.handshake(asio::ssl::stream_base::client);
    return round_trip(stream, message, sink);
  } catch (const boost::system::system_error& error) {
    throw Error(Fault::unavailable,
                fmt::format("No answer from {}: {}. Check the URL, and that `mkb serve` is running.", url,
                            error.code().message()));
  }
}

}  // namespace mkb

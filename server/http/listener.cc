#include "server/http/listener.h"

#include <fmt/format.h>
#include <poll.h>

#include <atomic>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/local/connect_pair.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <future>
#include <list>
#include <thread>

#include "schema/error.h"
#include "schema/text.h"

namespace mkb {

// What a listener shares with its connections.
struct ListenerState {
  HttpHandler handler;
  ListenerLimits limits;
  int stop = -1;  // readable once the listener stops
  std::atomic<bool> stopping = false;
  std::atomic<size_t> body_bytes = 0;
};

namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::ip::tcp;
using boost::system::error_code;
using Clock = std::chrono::steady_clock;

constexpr size_t kHeaderLimit = 32 << 10;
constexpr size_t kReadSize = 64 << 10;
constexpr size_t kRefusingConnections = 64;  // past the limit, this many more are let in to be told so
constexpr auto kLinger = std::chrono::seconds(5);

// Waits until the socket is ready. False if the deadline comes first, or `stop` becomes readable.
bool await_socket(int socket, short event, Clock::time_point deadline, int stop = -1) {
  std::array<pollfd, 2> watched{{{socket, event, 0}, {stop, POLLIN, 0}}};
  while (true) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now()).count();
    if (left <= 0) return false;
    if (poll(watched.data(), watched.size(), left) >= 0 || errno != EINTR) return watched[0].revents != 0;
  }
}

// Asio's blocking calls have no timeout. This stream has a deadline, which each byte that passes puts off a little.
class PacedStream {
 public:
  PacedStream(tcp::socket& socket, const ListenerLimits& limits) : socket_(socket), limits_(limits) {}

  void restart() { deadline_ = Clock::now() + limits_.patience; }

  size_t read_some(const auto& buffers, error_code& error) {
    return transfer(POLLIN, error, [&] { return socket_.read_some(buffers, error); });
  }
  size_t read_some(const auto& buffers);  // Beast asks for it, and does not call it
  size_t write_some(const auto& buffers, error_code& error) {
    return transfer(POLLOUT, error, [&] { return socket_.write_some(buffers, error); });
  }

 private:
  size_t transfer(short event, error_code& error, const auto& attempt) {
    size_t size = attempt();
    while (error == asio::error::would_block) {
      if (await_socket(socket_.native_handle(), event, deadline_)) {
        size = attempt();
      } else {
        error = asio::error::timed_out;
      }
    }
    const std::chrono::microseconds earned(size * 1'000'000 / limits_.slowest);
    deadline_ = std::min(deadline_ + earned, Clock::now() + limits_.patience);
    return size;
  }

  tcp::socket& socket_;
  const ListenerLimits& limits_;
  Clock::time_point deadline_;
};

Problem unreadable_request(const error_code& error) {
  if (error == asio::error::timed_out) return {408, "The request came too slowly. Send it again, without pauses."};
  if (error == http::error::header_limit) {
    return {431, fmt::format("The URL and headers are longer than {} KB. Shorten them.", kHeaderLimit >> 10)};
  }
  return {400, fmt::format("This is not a whole HTTP/1.1 request ({}). Send one, without TLS.", error.message())};
}

class Connection {
 public:
  Connection(tcp::socket socket, ListenerState& shared, bool surplus)
      : socket_(std::move(socket)), shared_(shared), stream_(socket_, shared.limits), surplus_(surplus) {}
  ~Connection() { shared_.body_bytes -= charged_; }

  void serve() {
    socket_.set_option(tcp::no_delay(true));
    socket_.non_blocking(true);
    buffer_.reserve(kReadSize);
    const auto idle = surplus_ ? kLinger : shared_.limits.idle;
    while (buffer_.size() > 0 || await_socket(socket_.native_handle(), POLLIN, Clock::now() + idle, shared_.stop)) {
      if (!exchange()) return;
      shared_.body_bytes -= std::exchange(charged_, 0);
    }
  }

 private:
  using Parser = http::request_parser<http::string_body>;

  // One request and its response. False if the connection is to end.
  bool exchange() {
    Parser parser;
    parser.header_limit(kHeaderLimit);
    parser.body_limit(std::numeric_limits<uint64_t>::max());
    stream_.restart();
    error_code error;
    http::read_header(stream_, buffer_, parser, error);
    if (error == http::error::end_of_stream) return false;

    Request request{std::string(parser.get().method_string()), std::string(parser.get().target())};
    for (const auto& field : parser.get()) {
      std::string& value = request.headers[ascii_lower(field.name_string())];
      value.append(value.empty() ? "" : ", ").append(field.value());
    }
    const Response response = error
                                  ? unreadable_request(error).response()
                                  : shared_.handler(request, [&](size_t limit) { read_body(parser, request, limit); });

    const bool whole = !error && parser.is_done();
    const bool modern = parser.get().version() >= 11;
    const bool keep = whole && modern && parser.keep_alive() && !surplus_ && !shared_.stopping;
    write_response(response, keep, request.method == "HEAD", modern);
    if (!whole) linger();
    return keep;
  }

  void read_body(Parser& parser, Request& request, size_t limit) {
    if (surplus_) {
      throw Problem(503, fmt::format("The server has its limit of {} connections. Close some, or try again shortly.",
                                     shared_.limits.connections));
    }
    if (parser.is_done()) return;
    std::string& body = parser.get().body();
    const auto make_room = [&](size_t size) {
      if (size > 0 && limit == 0) throw Problem(400, "This route takes no body. Send none.");
      if (size > limit) {
        throw Problem(413, fmt::format("The body is longer than this route's limit of {} MB. Send it in parts, or "
                                       "send a sample of the data.",
                                       limit >> 20));
      }
      const size_t more = size - std::exchange(charged_, size);
      if (shared_.body_bytes.fetch_add(more) + more > shared_.limits.bodies) {
        throw Problem(503, "The server is taking too many large uploads at once. Try again shortly.");
      }
    };
    make_room(parser.content_length().value_or(0));
    if (ascii_lower(value_of(request.headers, "expect")) == "100-continue") send({"HTTP/1.1 100 Continue\r\n\r\n"});
    stream_.restart();
    parser.eager(true);
    while (!parser.is_done()) {
      error_code error;
      http::read_some(stream_, buffer_, parser, error);
      if (error) throw unreadable_request(error);
      if (body.size() > charged_) make_room(body.size());
    }
    request.body = std::move(body);
  }

  void write_response(const Response& response, bool keep, bool head_only, bool chunks_allowed) {
    std::string head = fmt::format("HTTP/1.1 {} {}\r\n", response.status,
                                   std::string_view(http::obsolete_reason(http::int_to_status(response.status))));
    for (const auto& [name, value] : response.headers) head.append(name).append(": ").append(value).append("\r\n");
    if (!keep) head += "connection: close\r\n";
    if (response.stream) {
      if (chunks_allowed) head += "transfer-encoding: chunked\r\n";
    } else if (response.status != 204) {
      head += fmt::format("content-length: {}\r\n", response.body.size());
    }
    send({head, "\r\n", head_only ? std::string_view() : response.body});
    if (head_only || !response.stream) return;
    // If this throws, the connection ends without the last chunk, and so the client knows that the body is not whole.
    response.stream([&](std::string_view part) {
      if (!chunks_allowed) return send({part});
      if (!part.empty()) send({fmt::format("{:x}\r\n", part.size()), part, "\r\n"});
    });
    if (chunks_allowed) send({"0\r\n\r\n"});
  }

  void send(std::initializer_list<std::string_view> parts) {
    std::vector<asio::const_buffer> buffers;
    for (const std::string_view part : parts) buffers.emplace_back(part.data(), part.size());
    stream_.restart();
    asio::write(stream_, buffers);
  }

  // Closing with input unread resets the connection, and the client may then lose the response that says why.
  void linger() {
    shared_.body_bytes -= std::exchange(charged_, 0);
    error_code error;
    socket_.shutdown(tcp::socket::shutdown_send, error);
    buffer_.clear();
    const auto deadline = Clock::now() + kLinger;
    while (!error && await_socket(socket_.native_handle(), POLLIN, deadline)) {
      socket_.read_some(buffer_.prepare(kReadSize), error);
    }
  }

  tcp::socket socket_;
  ListenerState& shared_;
  PacedStream stream_;
  boost::beast::flat_buffer buffer_{2 * kReadSize};
  bool surplus_;
  size_t charged_ = 0;  // this connection's part of body_bytes
};

}  // namespace

class Listener::Parts {
 public:
  Parts(const tcp::endpoint& endpoint, HttpHandler handler, const ListenerLimits& limits)
      : acceptor_(context_, endpoint), bound_(acceptor_.local_endpoint()), shared_{std::move(handler), limits} {
    asio::local::connect_pair(stop_sender_, stop_receiver_);
    shared_.stop = stop_receiver_.native_handle();
    acceptor_.non_blocking(true);
    thread_ = std::thread([this] { accept_all(); });
  }

  ~Parts() {
    shared_.stopping = true;
    error_code ignored;
    stop_sender_.close(ignored);
    thread_.join();
  }

  const tcp::endpoint& bound() const { return bound_; }

 private:
  void accept_all() {
    std::list<std::future<void>> connections;  // a future keeps what its connection throws, and waits for its end
    while (!shared_.stopping) {
      const bool ready =
          await_socket(acceptor_.native_handle(), POLLIN, Clock::now() + std::chrono::seconds(10), shared_.stop);
      connections.remove_if([](auto& end) { return end.wait_for(Clock::duration(0)) == std::future_status::ready; });
      if (!ready) continue;
      try {
        tcp::socket socket = acceptor_.accept();
        if (connections.size() >= shared_.limits.connections + kRefusingConnections) continue;
        const bool surplus = connections.size() >= shared_.limits.connections;
        connections.push_back(std::async(std::launch::async, [this, socket = std::move(socket), surplus]() mutable {
          Connection(std::move(socket), shared_, surplus).serve();
        }));
      } catch (const std::runtime_error&) {
        std::this_thread::sleep_for(std::chrono::milliseconds(10));  // out of descriptors or threads: let some end
      }
    }
    acceptor_.close();
  }

  asio::io_context context_;
  tcp::acceptor acceptor_;
  tcp::endpoint bound_;
  asio::local::stream_protocol::socket stop_sender_{context_}, stop_receiver_{context_};
  ListenerState shared_;
  std::thread thread_;
};

bool is_loopback(const std::string& address) {
  error_code error;
  return asio::ip::make_address(address, error).is_loopback() && !error;
}

Listener::Listener(const std::string& address, uint16_t port, HttpHandler handler, const ListenerLimits& limits) {
  try {
    parts_ = std::make_unique<Parts>(tcp::endpoint(asio::ip::make_address(address), port), std::move(handler), limits);
  } catch (const boost::system::system_error& error) {
    throw Error(Fault::unavailable,
                fmt::format("Cannot listen on {} port {}: {}. Name an IP address of this machine, and a free port.",
                            address, port, error.code().message()));
  }
}

Listener::~Listener() = default;

uint16_t Listener::port() const { return parts_->bound().port(); }

std::string Listener::url() const {
  const asio::ip::address address = parts_->bound().address();
  return fmt::format(fmt::runtime(address.is_v6() ? "http://[{}]:{}" : "http://{}:{}"), address.to_string(), port());
}

}  // namespace mkb

// The transport, on real sockets, with a handler that echoes.
#include "server/http/listener.h"

#include <arpa/inet.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include <future>
#include <thread>

#include "schema/error.h"
#include "server/http/client.h"
#include "server/lane.h"

namespace mkb {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class RawClient {
 public:
  explicit RawClient(const Listener& listener) : socket_(socket(AF_INET, SOCK_STREAM, 0)) {
    const sockaddr_in address{AF_INET, htons(listener.port()), {htonl(INADDR_LOOPBACK)}};
    EXPECT_EQ(connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address), 0);
    const timeval timeout{20, 0};
    setsockopt(socket_, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout);
  }
  ~RawClient() { close(socket_); }

  RawClient& write(std::string_view bytes) {
    send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    return *this;
  }

  // Up to `end`, or with none until the server closes the connection.
  std::string read(std::string_view end = {}) {
    std::string bytes;
    char byte = 0;
    while (end.empty() || !bytes.ends_with(end)) {
      const ssize_t size = recv(socket_, &byte, 1, 0);
      EXPECT_GE(size, 0) << "no answer after: " << bytes;
      if (size <= 0) break;
      bytes += byte;
    }
    return bytes;
  }

 private:
  int socket_;
};

Response echo(Request& request, const BodyReader& read_body) {
  try {
    read_body(1 << 20);
  } catch (const Problem& problem) {
    return problem.response();
  }
  return {200, "<" + request.body + ">"};
}

std::string post_head(size_t length, const std::string& more = "") {
  return "POST / HTTP/1.1\r\nContent-Length: " + std::to_string(length) + "\r\n" + more + "\r\n";
}

TEST(Listener, AnswersPipelinedRequestsOnOneConnection) {
  const Listener listener("127.0.0.1", 0, echo);
  RawClient client(listener);
  client.write(post_head(1) + "a" + post_head(1) + "b");
  EXPECT_THAT(client.read("<a>"), StartsWith("HTTP/1.1 200 OK"));
  EXPECT_THAT(client.read("<b>"), StartsWith("HTTP/1.1 200 OK"));
  EXPECT_THAT(client.write("HEAD / HTTP/1.1\r\nConnection: close\r\n\r\n").read(),
              AllOf(HasSubstr("content-length: 2"), EndsWith("\r\n\r\n")));
}

TEST(Listener, AsksForTheBodyOnlyIfItFits) {
  const Listener listener("127.0.0.1", 0, echo);
  RawClient client(listener);
  EXPECT_EQ(client.write(post_head(2, "Expect: 100-continue\r\n")).read("\r\n\r\n"), "HTTP/1.1 100 Continue\r\n\r\n");
  EXPECT_THAT(client.write("ok").read("<ok>"), StartsWith("HTTP/1.1 200"));
  EXPECT_THAT(client.write(post_head(size_t{1} << 40, "Expect: 100-continue\r\n")).read(),
              AllOf(StartsWith("HTTP/1.1 413"), HasSubstr("limit of 1 MB")));
}

TEST(Listener, ReadsChunksUpToTheLimit) {
  const Listener listener("127.0.0.1", 0, echo);
  const std::string head = "POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n";
  RawClient client(listener);
  EXPECT_THAT(client.write(head + "1\r\na\r\n2\r\nbc\r\n0\r\n\r\n").read("<abc>"), StartsWith("HTTP/1.1 200"));
  EXPECT_THAT(client.write(head + "200000\r\n" + std::string(2 << 20, 'x')).read(), StartsWith("HTTP/1.1 413"));
}

TEST(Listener, TellsAClientThatSendsTooMuchWithoutAsking) {
  const Listener listener("127.0.0.1", 0, echo);
  EXPECT_EQ(send_request(listener.url(), {"POST", "/", std::string(20 << 20, 'x')}).status, 413);
}

TEST(Listener, RefusesWhatIsNotHttp) {
  const Listener listener("127.0.0.1", 0, echo);
  EXPECT_THAT(RawClient(listener).write("hello\r\n\r\n").read(),
              AllOf(StartsWith("HTTP/1.1 400"), HasSubstr("application/problem+json")));
  EXPECT_THAT(RawClient(listener).write(post_head(0, "A: " + std::string(40'000, 'a') + "\r\n")).read(),
              StartsWith("HTTP/1.1 431"));
}

TEST(Listener, DropsIdleAndStalledClients) {
  const Listener listener("127.0.0.1", 0, echo, {.idle = 300ms, .patience = 50ms});
  EXPECT_THAT(RawClient(listener).write("GET / HT").read(), StartsWith("HTTP/1.1 408"));
  EXPECT_THAT(RawClient(listener).write(post_head(9) + "half").read(), StartsWith("HTTP/1.1 408"));
  EXPECT_EQ(RawClient(listener).read(), "");
}

TEST(Listener, DropsAClientThatTrickles) {
  const Listener listener("127.0.0.1", 0, echo, {.patience = 100ms});
  RawClient client(listener);
  client.write(post_head(30));
  for (int i = 0; i < 30; ++i) {
    std::this_thread::sleep_for(20ms);
    client.write("x");
  }
  EXPECT_THAT(client.read("}"), StartsWith("HTTP/1.1 408"));
}

TEST(Listener, AnswersOverloadWith503) {
  const auto overloaded = AllOf(StartsWith("HTTP/1.1 503"), HasSubstr("retry-after: 1"));
  const Listener listener("127.0.0.1", 0, echo, {.connections = 2, .bodies = 100});
  RawClient first(listener), second(listener);
  first.write(post_head(60, "Expect: 100-continue\r\n")).read("\r\n\r\n");
  EXPECT_THAT(RawClient(listener).write(post_head(0)).read(), AllOf(overloaded, HasSubstr("2 connections")));
  EXPECT_THAT(second.write(post_head(60)).read(), AllOf(overloaded, HasSubstr("uploads")));
  EXPECT_THAT(first.write(std::string(60, 'x')).read(">"), StartsWith("HTTP/1.1 200"));
  EXPECT_THAT(first.write(post_head(90) + std::string(90, 'x')).read(">"), StartsWith("HTTP/1.1 200"));
}

TEST(Listener, FinishesTheRequestUnderWayWhenItStops) {
  auto listener = std::make_unique<Listener>("127.0.0.1", 0, echo);
  RawClient idle(*listener), busy(*listener);
  idle.write(post_head(0)).read("<>");
  busy.write(post_head(4, "Expect: 100-continue\r\n")).read("\r\n\r\n");
  const auto stopped = std::async(std::launch::async, [&] { listener.reset(); });
  EXPECT_EQ(idle.read(), "");
  EXPECT_THAT(busy.write("late").read(), AllOf(HasSubstr("connection: close"), EndsWith("<late>")));
}

TEST(Listener, StreamsABodyAndShowsWhenItIsCutShort) {
  const Listener listener("127.0.0.1", 0, [](Request& request, const BodyReader&) {
    return Response{.stream = [fails = request.target == "/fail"](const Sink& sink) {
      sink("one ");
      sink("");
      if (fails) throw std::runtime_error("the disk broke");
      sink("two");
    }};
  });
  std::string body;
  send_request(listener.url(), {"GET", "/"}, [&](std::string_view part) { body += part; });
  EXPECT_EQ(body, "one two");
  EXPECT_THROW(send_request(listener.url(), {"GET", "/fail"}), Error);
}

TEST(Listener, NamesAPortThatIsTaken) {
  const Listener listener("127.0.0.1", 0, echo);
  EXPECT_THAT([&] { Listener("127.0.0.1", listener.port(), echo); },
              testing::ThrowsMessage<Error>(HasSubstr("free port")));
}

TEST(Target, RoundTripsAnyText) {
  const Target target{{"v1", "a/b ü%"}, {{"delimiter", "|&=+ \t"}}};
  const Target back = parse_target(write_target(target));
  EXPECT_EQ(back.segments, target.segments);
  EXPECT_EQ(back.query, target.query);
  EXPECT_EQ(parse_target("/x?a=[1]|+b").query.at("a"), "[1]| b");
  EXPECT_THAT(write_target({{"x"}, {{"empty", ""}}}), Not(HasSubstr("empty")));
  for (const char* bad : {"", "x", "/%zz", "/?a=1&a=2"}) EXPECT_THROW(parse_target(bad), Problem) << bad;
}

TEST(Lane, QueuesAFewAndRefusesTheRest) {
  Lane full(1, 0), lane(1, 1);
  const Lane::Turn only = full.enter();
  EXPECT_THROW(full.enter(), Problem);

  Lane::Turn first = lane.enter();
  auto second = std::async(std::launch::async, [&] { return lane.enter(); });
  EXPECT_EQ(second.wait_for(20ms), std::future_status::timeout);
  first.reset();
  EXPECT_NE(second.get(), nullptr);
}

}  // namespace
}  // namespace mkb

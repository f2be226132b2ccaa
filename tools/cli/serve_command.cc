// mkb serve.
#include <sys/resource.h>

#include <csignal>
#include <iostream>

#include "server/gateway.h"
#include "tools/cli/backend.h"
#include "tools/cli/terminal.h"

namespace mkb::cli {
namespace {

// Call it before any thread starts: threads inherit the mask, so only sigwait sees these signals.
sigset_t hold_stop_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  sigaddset(&signals, SIGINT);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return signals;
}

// The usual soft limit of 1,024 files would let connections starve the store of them.
void raise_file_limit() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

Exit run_serve(const Arguments& arguments) {
  const std::string address = arguments.text("--host", "127.0.0.1"), folder = data_folder(arguments);
  const uint16_t port = arguments.integer("--port", 0, 65535, 8742);
  Guard guard(address, arguments.has("--tokens") ? read_tokens(arguments.text("--tokens")) : std::vector<AccessToken>(),
              arguments.texts("--allow-host"));
  const sigset_t stop_signals = hold_stop_signals();
  std::signal(SIGPIPE, SIG_IGN);  // the reader of the log may go away
  raise_file_limit();

  const Sink log = [](std::string_view line) { std::fwrite(line.data(), 1, line.size(), stderr); };
  const auto log_event = [&](const std::string& message) { log(event_line(message)); };
  KnowledgeBase kb({.folder = folder,
                    .models = model_options(arguments),
                    .auto_retrain = environment("MKB_AUTO_RETRAIN") != "0",
                    .log = log_event});
  Service service{kb, folder, arguments.text("--backup-dir")};
  Gateway gateway(service, std::move(guard), log, arguments.has("--quiet"));
  const Listener listener(address, port, std::ref(gateway));

  if (!answered_in_json(arguments, {{"url", listener.url()}})) say(listener.url());
  std::cout.flush();
  log_event("Serving " + folder + " at " + listener.url());
  int signal = 0;
  sigwait(&stop_signals, &signal);
  log_event("Finishing the requests under way, then stopping");
  pthread_sigmask(SIG_UNBLOCK, &stop_signals, nullptr);  // a second signal ends the process at once, which is safe
  return kDone;
}

}  // namespace

Command serve_command() {
  return {"serve",
          "Serve the HTTP interface and the review page",
          {data_option(),
           {"--port", "N", "The port (8742); 0 picks a free one. The URL is printed"},
           {"--host", "ADDRESS", "The IP address to bind (127.0.0.1). Beyond loopback it needs --tokens"},
           {"--tokens", "FILE", "A private file with lines of: NAME read|write SECRET"},
           {"--allow-host", "NAME", "A host name under which a proxy serves this", Option::any},
           {"--backup-dir", "DIR", "Where POST /v1/backups writes"},
           {"--quiet", "", "Log no request but those that fail with a 5xx"},
           encoder_option()},
          {"--data kb", "--data kb --tokens tokens.txt --allow-host mkb.example.org"},
          run_serve};
}

}  // namespace mkb::cli

#include "server/guard.h"

#include <fmt/format.h>
#include <openssl/crypto.h>
#include <openssl/sha.h>

#include <algorithm>
#include <fstream>
#include <sstream>

#include "schema/error.h"
#include "schema/text.h"
#include "server/http/listener.h"

namespace mkb {
namespace {

constexpr size_t kShortestSecret = 16;

// Digests have one length, so comparing them tells nothing of a secret's.
std::array<unsigned char, 32> digest_of(std::string_view secret) {
  std::array<unsigned char, 32> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(secret.data()), secret.size(), digest.data());
  return digest;
}

const AccessToken* find_token(const std::vector<AccessToken>& tokens, std::string_view secret) {
  const auto digest = digest_of(secret);
  const AccessToken* found = nullptr;
  for (const AccessToken& token : tokens) {
    if (CRYPTO_memcmp(token.digest.data(), digest.data(), digest.size()) == 0) found = &token;
  }
  return found;
}

// "localhost" of "localhost:80", and "::1" of "[::1]:80".
std::string without_port(const std::string& host) {
  return host.starts_with('[') ? host.substr(1, host.find(']') - 1) : host.substr(0, host.find(':'));
}

}  // namespace

std::vector<AccessToken> read_tokens(const std::filesystem::path& file) {
  const auto refusal = [&](std::string_view why) {
    return Error(Fault::invalid, fmt::format("The token file {} {}.", file.string(), why));
  };
  using std::filesystem::perms;
  std::ifstream in(file);
  if (!in) throw refusal("cannot be read. Check its name and its owner");
  if ((std::filesystem::status(file).permissions() & perms::others_all) != perms::none) {
    throw refusal("is open to every user. Run chmod 600 on it");
  }
  std::vector<AccessToken> tokens;
  std::string line;
  for (int number = 1; std::getline(in, line); ++number) {
    std::string name, right, secret, more;
    std::istringstream(line) >> name >> right >> secret >> more;
    if (name.empty() || name.starts_with('#')) continue;
    if ((right != "read" && right != "write") || secret.size() < kShortestSecret || !more.empty()) {
      throw refusal(
          fmt::format("is wrong at line {}. Write a name, read or write, and a secret of {} or more characters", number,
                      kShortestSecret));
    }
    if (find_token(tokens, secret) != nullptr) {
      throw refusal(fmt::format("repeats a secret at line {}. Give each token its own", number));
    }
    tokens.push_back({name, right == "write" ? Right::write : Right::read, digest_of(secret)});
  }
  if (tokens.empty()) throw refusal("has no token. Add a line such as: NAME write SECRET");
  return tokens;
}

Guard::Guard(const std::string& address, std::vector<AccessToken> tokens, std::vector<std::string> hosts)
    : loopback_(is_loopback(address)), tokens_(std::move(tokens)), hosts_(std::move(hosts)) {
  if (!loopback_ && tokens_.empty()) {
    throw Error(Fault::invalid, fmt::format("{} is not a loopback address, so anyone could reach the store. Give "
                                            "--tokens FILE, or bind 127.0.0.1.",
                                            address));
  }
  for (std::string& host : hosts_) host = ascii_lower(host);
}

void Guard::check_host(const Headers& headers) const {
  const std::string name = without_port(ascii_lower(value_of(headers, "host")));
  if (!loopback_ || name == "localhost" || is_loopback(name)) return;
  if (std::ranges::find(hosts_, name, without_port) != hosts_.end()) return;
  throw Problem(403, "The Host header does not name this machine. Behind a proxy, start with --allow-host NAME.");
}

std::string Guard::admit(const Headers& headers, Right needs) const {
  if (headers.contains("origin")) {
    const std::string origin = ascii_lower(value_of(headers, "origin"));
    const auto is_at = [&](const std::string& host) {
      return origin == "http://" + host || origin == "https://" + host;
    };
    if (!is_at(ascii_lower(value_of(headers, "host"))) && std::ranges::none_of(hosts_, is_at)) {
      throw Problem(403,
                    "Pages from other origins may not use this server. If that is your proxy, start with "
                    "--allow-host NAME.");
    }
  }
  if (needs == Right::none) return "";
  // A browser sends no Origin for an image or a link.
  if (value_of(headers, "sec-fetch-site").ends_with("-site")) {
    throw Problem(403, "Pages from other origins may not use this server. Open its own page.");
  }
  if (tokens_.empty()) return "local";

  const std::string credentials = value_of(headers, "authorization");
  constexpr std::string_view kScheme = "bearer ";
  const AccessToken* token = ascii_lower(credentials).starts_with(kScheme)
                                 ? find_token(tokens_, trimmed(std::string_view(credentials).substr(kScheme.size())))
                                 : nullptr;
  if (token == nullptr) {
    throw Problem(401, "The token is missing or unknown. Send it as `Authorization: Bearer SECRET`, or set MKB_TOKEN.");
  }
  if (token->right < needs) {
    throw Problem(403, fmt::format("The token `{}` can only read. Use one that can write.", token->name));
  }
  return token->name;
}

}  // namespace mkb

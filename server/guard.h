// Who may come in: named tokens, and the checks that keep other web sites from a server on loopback.
#pragma once

#include <array>
#include <filesystem>
#include <string>
#include <vector>

#include "server/api.h"

namespace mkb {

struct AccessToken {
  std::string name;
  Right right = Right::read;
  std::array<unsigned char, 32> digest{};  // of the secret, which is not kept
};

// Each line is `NAME read|write SECRET`, blank, or a comment after #. Throws Error, which never quotes the file.
std::vector<AccessToken> read_tokens(const std::filesystem::path& file);

class Guard {
 public:
  // `address` is the one to bind, and `hosts` are those of a proxy, each with its port if browsers name one.
  // Throws Error for an address beyond loopback with no tokens.
  Guard(const std::string& address, std::vector<AccessToken> tokens, std::vector<std::string> hosts);

  // Throws Problem if the request was meant for another host, as after DNS rebinding.
  void check_host(const Headers& headers) const;

  // The caller's name. Throws Problem if it lacks the right, or is a page from another origin.
  std::string admit(const Headers& headers, Right needs) const;

 private:
  bool loopback_;
  std::vector<AccessToken> tokens_;
  std::vector<std::string> hosts_;
};

}  // namespace mkb

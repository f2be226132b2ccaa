// The review page's files, which are linked into the program. Safe to call from any thread.
#pragma once

#include <optional>
#include <string_view>

namespace mkb {

// The page needs nothing but its own files and the API. Send this with each file.
inline constexpr std::string_view kPageSecurityPolicy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'";

// Both views live as long as the program.
struct PageFile {
  std::string_view content_type;
  std::string_view bytes;
};

// The file at a URL's path: "/" is the page, and "/page/NAME" a file that it loads. They hold no data of the store,
// so they need no token.
std::optional<PageFile> page_file(std::string_view url_path);

}  // namespace mkb

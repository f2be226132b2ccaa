#include "server/page/page.h"

#include "server/page/embedded.h"

namespace mkb {
namespace {

std::string_view content_type_of(std::string_view path) {
  if (path.ends_with(".js")) return "text/javascript; charset=utf-8";
  if (path.ends_with(".css")) return "text/css; charset=utf-8";
  if (path.ends_with(".svg")) return "image/svg+xml";
  return "text/html; charset=utf-8";
}

}  // namespace

std::optional<PageFile> page_file(std::string_view url_path) {
  for (const EmbeddedFile& file : kEmbeddedFiles) {
    if (file.url_path == url_path) return PageFile{content_type_of(url_path), {file.begin, file.end}};
  }
  return std::nullopt;
}

}  // namespace mkb

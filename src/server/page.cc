#include "server/page.h"

#include <fmt/core.h>

#include "base/hash.h"
#include "report/web_files.h"

namespace ingle {
namespace {

constexpr std::string_view kPolicy = "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'self'";

struct EmbeddedFile {
  std::string_view name;
  std::string_view content;
};

std::string content_type(std::string_view name) {
  if (name.ends_with(".html")) return "text/html; charset=utf-8";
  if (name.ends_with(".js")) return "text/javascript; charset=utf-8";
  if (name.ends_with(".css")) return "text/css; charset=utf-8";
  if (name.ends_with(".svg")) return "image/svg+xml";
  return "text/plain; charset=utf-8";
}

// A browser asks each time whether its copy is current, so an upgrade shows at once.
Response serve(const EmbeddedFile& file, const Request& request) {
  const std::string tag = fmt::format("W/\"{:016x}\"", fingerprint(file.content));
  const bool current = request.header("if-none-match") == tag;
  return {current ? 304 : 200,
          content_type(file.name),
          std::string(current ? "" : file.content),
          {{"ETag", tag}, {"Cache-Control", "no-cache"}, {"Content-Security-Policy", std::string(kPolicy)}}};
}

}  // namespace

void add_page_routes(Routes& routes) {
  const auto add = [&routes](EmbeddedFile file) {
    const auto handle = [file](const Request& request) { return serve(file, request); };
    routes.push_back({"GET", file.name == "index.html" ? "/" : fmt::format("/{}", file.name), Lane::kAtOnce, handle});
  };
  for (const std::string_view name : {"index.html", "app.js", "app.css", "favicon.svg"}) add({name, web_file(name)});
  add({"openapi.yaml", api_file("openapi.yaml")});
}

}  // namespace ingle

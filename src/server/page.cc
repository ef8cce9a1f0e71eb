#include "server/page.h"

#include <fmt/core.h>

#include "base/hash.h"
#include "report/viewer_json.h"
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

void add_file(Routes& routes, EmbeddedFile file) {
  const auto handle = [file](const Request& request) { return serve(file, request); };
  routes.push_back({"GET", fmt::format("/{}", file.name), Scope::kOpen, Lane::kAtOnce, handle});
}

// A proxy that strips the prefix /ingle also gives the page for /ingle, from where relative links would miss.
Response serve_index(const Request& request) {
  std::string page(web_file("index.html"));
  for (const std::string_view link : {" href=\"", " src=\""}) {
    for (size_t at = 0; !request.prefix.empty() && (at = page.find(link, at)) != std::string::npos;)
      page.insert(at += link.size(), request.prefix + '/');
  }
  return serve({"index.html", page}, request);
}

void add_assets(Routes& routes) {
  for (const std::string_view name : {"app.js", "chunk.js", "benchmarks.js", "app.css", "favicon.svg"})
    add_file(routes, {name, web_file(name)});
}

}  // namespace

void add_page_routes(Routes& routes) {
  routes.push_back({"GET", "/", Scope::kOpen, Lane::kAtOnce, serve_index});
  add_assets(routes);
  add_file(routes, {"openapi.yaml", api_file("openapi.yaml")});
}

std::string page_with_profile(std::string_view json) {
  const std::string_view plain = web_file("index.html");
  const size_t end = plain.rfind("</body>");
  return fmt::format(R"({}<script id="profile" type="application/json" data-served>{}</script>{})",
                     plain.substr(0, end), for_script_element(json), plain.substr(end));
}

void add_viewer_page_routes(Routes& routes, std::string_view page) {
  const auto handle = [page](const Request& /*request*/) {
    return Response{.content_type = content_type("index.html"),
                    .headers = {{"Cache-Control", "no-store"}, {"Content-Security-Policy", std::string(kPolicy)}},
                    .lasting_body = page};
  };
  routes.push_back({"GET", "/", Scope::kOpen, Lane::kAtOnce, handle});
  add_assets(routes);
}

}  // namespace ingle

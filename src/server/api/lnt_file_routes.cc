#include "server/api/lnt_file_routes.h"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>

#include "formats/formats.h"
#include "formats/lnt.h"
#include "lnt/reader.h"
#include "server/api/file_routes.h"
#include "server/api/lnt_view_routes.h"
#include "server/api/parameters.h"

namespace ingle {
namespace {

// Instructions are expanded when the first are asked for.
Result<assembly::ProfileReader> read_sent(std::string_view bytes, const Limits& limits) {
  struct Blob {
    std::string bytes;
    std::optional<Result<lnt::Expanded>> expanded;
  };
  INGLE_ASSIGN(Input input, Input::of_bytes(bytes, limits));
  INGLE_ASSIGN(const Format* format, detect_format(input));
  if (!format->refusal.empty()) return fail(Fault::kBadInput, std::string(format->refusal));
  if (!looks_like_lnt(input.start()))
    return fail(Fault::kBadInput, fmt::format("its format is {}, which holds no instructions", format->name));
  INGLE_ASSIGN(const std::string_view content, input.whole());
  INGLE_ASSIGN(lnt::Index index, lnt::read_index(content));
  const auto code = [blob = std::make_shared<Blob>(Blob{std::string(content)})](size_t function) -> Result<lnt::Code> {
    if (!blob->expanded) blob->expanded = lnt::Expanded::of(blob->bytes);
    if (!*blob->expanded) return Failure(blob->expanded->error());
    return (*blob->expanded)->code(function);
  };
  return assembly::ProfileReader{std::make_shared<const lnt::Index>(std::move(index)), code};
}

Result<LntSides> sent_sides(const Request& request, const Limits& limits) {
  std::vector<FormPart> parts = {{.name = "run", .filename = "the body", .content = request.body}};
  if (is_multipart(request.header("content-type"))) {
    INGLE_ASSIGN(parts, list_form_parts(request.header("content-type"), request.body));
  }
  const auto part_named = [&](std::string_view name) {
    return std::find_if(parts.begin(), parts.end(), [&](const FormPart& part) { return part.name == name; });
  };
  const auto read = [&](const FormPart& part) { return in_context(name_of(part), read_sent(part.content, limits)); };
  if (request.body.empty() || part_named("run") == parts.end())
    return fail(Fault::kUsage, "there is no profile; send it as the body, or as the part run of a multipart form");
  LntSides sides;
  INGLE_ASSIGN(sides.target, read(*part_named("run")));
  if (part_named("base") == parts.end()) return sides;
  INGLE_ASSIGN(sides.base, read(*part_named("base")));
  return sides;
}

Result<assembly::ProfileReader> file_at(const Request& request, std::string_view parameter,
                                        const std::vector<LntFile>& files) {
  INGLE_ASSIGN(const uint64_t position, count_parameter(request, parameter, 1));
  if (position >= 1 && position <= files.size()) return files[position - 1].profile;
  return fail(Fault::kUsage, fmt::format("{}: the files are numbered from 1 to {}", parameter, files.size()));
}

}  // namespace

void add_lnt_upload_routes(Routes& routes, const Limits& limits) {
  add_lnt_code_routes(routes, "POST", [limits](const Request& request) { return sent_sides(request, limits); });
}

void add_lnt_file_routes(Routes& routes, std::vector<LntFile> files) {
  // A reader may expand its file on first use, which is for one thread at a time.
  for (LntFile& file : files) {
    file.profile.code = [read = file.profile.code, mutex = std::make_shared<std::mutex>()](size_t function) {
      const std::lock_guard lock(*mutex);
      return read(function);
    };
  }
  add_lnt_code_routes(routes, "GET", [files = std::move(files)](const Request& request) -> Result<LntSides> {
    LntSides sides;
    INGLE_ASSIGN(sides.target, file_at(request, "run", files));
    if (request.parameter("base").empty()) return sides;
    INGLE_ASSIGN(sides.base, file_at(request, "base", files));
    return sides;
  });
}

}  // namespace ingle

#include "sources/stored_lnt.h"

#include <fmt/core.h>

#include "base/files.h"
#include "base/text.h"
#include "sources/remote.h"

namespace ingle {
namespace {

constexpr std::string_view kPrefix = "lnt:";

}  // namespace

Result<StoredRun> StoredRun::parse(const std::string& source) {
  const std::vector<std::string_view> parts = split(std::string_view(source).substr(kPrefix.size()), '/');
  if (parts.size() < 2 || parts[0].empty() || parts[1].empty()) {
    return fail(Fault::kUsage,
                in_quotes(source) + " is neither lnt:SUITE/RUN nor lnt:SUITE/RUN/TEST; ingle lnt runs lists the runs");
  }
  return StoredRun{std::string(parts[0]), std::string(parts[1]),
                   parts.size() == 2 ? "" : source.substr(parts[2].data() - source.data())};
}

bool is_stored_lnt(const std::string& source) { return source.starts_with(kPrefix) && !path_exists(source); }

Result<std::string> fetch_stored_lnt(const std::string& source, const std::string& server) {
  INGLE_ASSIGN(const StoredRun run, StoredRun::parse(source));
  if (run.test.empty()) {
    return fail(Fault::kUsage,
                fmt::format("{0} is a whole run; add /TEST for one of the tests that ingle lnt show {0} lists",
                            printable(source)));
  }
  INGLE_ASSIGN(const Remote remote, Remote::at(server));
  return remote.get("/api/v1/lnt/file", {{"suite", run.suite}, {"run", run.run}, {"test", run.test}});
}

}  // namespace ingle

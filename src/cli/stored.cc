#include "cli/stored.h"

#include "base/files.h"
#include "base/json_writer.h"
#include "query/selection.h"

namespace ingle {

bool is_stored(const std::string& source) { return is_stored_source(source) && !path_exists(source); }

Result<Transfer> load_stored(const std::string& source, const StoredRequest& request) {
  INGLE_ASSIGN(Remote::Parameters parameters, selection_parameters(source, request.range, request.where));
  INGLE_ASSIGN(const std::string at, moment_for_server(request.at));
  INGLE_ASSIGN(const Remote remote, Remote::at(request.range.server));
  const Needs& needs = request.needs;
  const char* detail = needs.detail == Detail::kFunctions ? "functions"
                       : needs.detail == Detail::kLines   ? "lines"
                                                          : "addresses";
  JsonWriter labels;
  if (needs.labels) labels.array(*needs.labels);
  parameters.insert(parameters.end(), {{"type", request.type},
                                       {"at", at},
                                       {"detail", detail},
                                       {"labels", labels.take()},
                                       {"types", needs.all_types ? "all" : "one"},
                                       {"runs", needs.as_runs ? "true" : ""},
                                       {"match", request.match ? "true" : ""}});
  INGLE_ASSIGN(const std::string body, remote.get("/api/v1/transfer", parameters));
  // A week of a fleet is rightly more than one profile may be.
  return in_context(remote.address(), read_transfer(body, {.max_profile_frames = UINT64_MAX}));
}

}  // namespace ingle

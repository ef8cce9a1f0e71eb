#include "server/api/native_routes.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "base/work_memory.h"
#include "native/limits.h"
#include "report/instructions.h"
#include "server/api/parameters.h"

namespace ingle {
namespace {

constexpr uint64_t kDefaultLimit = 10;
constexpr uint64_t kMostFunctions = 100;

void write_binary(JsonWriter& json, const StoredBinary& binary) {
  json.field("build_id", binary.build_id);
  json.field("name", binary.name);
  json.field("machine", binary.machine);
  json.field("bytes", binary.bytes);
  json.field("uploaded", to_seconds(binary.uploaded));
  json.field("code", (binary.contents & StoredBinary::kCode) != 0);
  json.field("symbols", (binary.contents & StoredBinary::kSymbols) != 0);
  json.field("dwarf", (binary.contents & StoredBinary::kDwarf) != 0);
}

void add_binary_routes(Routes& routes, BinaryLibrary& library) {
  const auto list = [&library](const Request& request) -> Result<Response> {
    INGLE_TRY(library.refresh());
    return json_response(json_object([&](JsonWriter& json) {
      json.key("binaries").objects(library.uploads(request.caller.tenant), [&](const StoredBinary& binary) {
        write_binary(json, binary);
      });
    }));
  };
  const auto upload = [&library](const Request& request) -> Result<Response> {
    const Unmetered storing;  // The body is stored as it is.
    INGLE_ASSIGN(const StoredBinary binary, library.upload(request.caller.tenant, request.body,
                                                           request.parameter("name"), request.parameter("build_id")));
    return json_response(json_object([&](JsonWriter& json) { write_binary(json, binary); }));
  };
  const auto remove = [&library](const Request& request) -> Result<Response> {
    INGLE_ASSIGN(const std::string_view build_id,
                 required_parameter(request, "build_id", "/api/v1/binaries lists them"));
    INGLE_ASSIGN(const size_t count, library.remove(request.caller.tenant, build_id));
    if (count > 0) return json_response("{}\n");
    return error_response(404, "not_found", "no binary was uploaded with the build id " + in_quotes(build_id),
                          ErrorStyle::kNested);
  };
  const std::string path = "/api/v1/binaries";
  routes.push_back({"GET", path, Scope::kRead, Lane::kQuery, list});
  routes.push_back({"POST", path, Scope::kSubmit, Lane::kUpload, upload, ErrorStyle::kNested, native::kMaxUploadBytes});
  routes.push_back({"DELETE", path, Scope::kManage, Lane::kUpload, remove});
}

// Those that tell which source a build was made from.
std::vector<std::string> labels_for_source(const Query& query, SourceLibrary& library) {
  const std::string& tenant = query.selection().tenant;
  if (!library.is_configured(tenant)) return {};
  std::set<std::string_view> services;
  for (const MatchedProcess& process : query.matches().processes) services.insert(process.value(kServiceLabel));
  std::set<std::string> names = {std::string(kServiceLabel)};
  for (const std::string_view service : services) {
    for (std::string& name : library.revision_labels(tenant, service)) names.insert(std::move(name));
  }
  return {names.begin(), names.end()};
}

Result<Response> instructions(const Request& request, Query& query, BinaryLibrary& binaries,
                              SourceLibrary& source_code) {
  INGLE_ASSIGN(const InstructionsRequest wanted, instructions_request(request));
  MergeOptions options{.labels = labels_for_source(query, source_code), .addresses = true};
  INGLE_ASSIGN(options.filter, filter_of(request));
  INGLE_ASSIGN(Merged merged, merge(query, options));
  const CallTree& tree = merged.profile.tree;
  const auto find = [&](MappingId id) {
    return binaries.find(request.caller.tenant, tree.text(tree.mapping(id).build_id));
  };
  INGLE_ASSIGN(InstructionListing listing,
               list_instructions(merged.profile, merged.column(), wanted.search, find, wanted.limit, query.deadline()));

  for (FunctionInstructions& function : listing.functions) {
    INGLE_TRY(query.deadline().check());
    Labels labels;
    for (const SampleLabel& label : merged.profile.label_sets[at(function.labels)]) labels[label.key] = label.text;
    const auto find_source = [&](const FunctionClues& clues) {
      return source_code.find(request.caller.tenant, clues, labels);
    };
    add_source_text(function, find_source, merged.summary.warnings);
  }
  return json_response(instructions_json(merged.summary, listing, true));
}

}  // namespace

Result<InstructionsRequest> instructions_request(const Request& request) {
  INGLE_ASSIGN(const std::string_view function, required_parameter(request, "function", "give a name"));
  INGLE_ASSIGN(const bool exact, switch_parameter(request, "exact"));
  INGLE_ASSIGN(const uint64_t limit, count_parameter(request, "limit", kDefaultLimit));
  return InstructionsRequest{FunctionSearch(function, exact),
                             limit == 0 ? kMostFunctions : std::min(limit, kMostFunctions)};
}

void add_native_routes(Routes& routes, QueryRoutes& queries, BinaryLibrary& binaries, SourceLibrary& source_code) {
  add_binary_routes(routes, binaries);
  queries.add("instructions", [&binaries, &source_code](const Request& request, Query& query) {
    return instructions(request, query, binaries, source_code);
  });
}

}  // namespace ingle

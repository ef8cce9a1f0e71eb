#include <fmt/core.h>

#include "base/deadline.h"
#include "base/text.h"
#include "runs/limits.h"
#include "server/lnt/bodies.h"
#include "server/lnt/routes.h"
#include "server/lnt/routing.h"

namespace ingle {
namespace {

using runs::ProfileRow;
using runs::RunStore;

// A blob names its texts and counters by number, and JSON spells them out each time.
Status check_answer(const ProfileRow& profile, uint64_t bytes) {
  if (bytes <= runs::kMaxAnswerBytes) return {};
  return fail(
      Fault::kInternal,
      fmt::format("cannot serve profile {}: its instructions would be more than {} MiB of JSON; download its blob",
                  profile.uuid, runs::kMaxAnswerBytes / kMiB));
}

Result<Response> get_profile(RunStore& store, const ProfileRow& profile, const Request& /*request*/) {
  INGLE_ASSIGN(const std::shared_ptr<const lnt::Index> index, store.index(profile));
  return json_response(json_object([&](JsonWriter& json) {
    json.field("uuid", profile.uuid);
    json.field("test", profile.test);
    json.field("run_uuid", profile.run_uuid);
    write_counters(json, index->counters);
    json.field("disassembly_format", index->disassembly_format);
  }));
}

Result<Response> list_functions(RunStore& store, const ProfileRow& profile, const Request& /*request*/) {
  INGLE_ASSIGN(const std::shared_ptr<const lnt::Index> index, store.index(profile));
  return json_response(json_object([&](JsonWriter& json) {
    json.key("items").objects(lnt::hottest_first(*index), [&](size_t position) {
      const lnt::Function& function = index->functions[position];
      json.field("name", function.name);
      write_counters(json, function.counters);
      json.field("length", function.length);
    });
  }));
}

Result<Response> function_response(RunStore& store, const ProfileRow& profile, std::string_view name) {
  INGLE_ASSIGN(const lnt::Document found, store.function(profile, name));
  INGLE_TRY(check_answer(profile, instruction_bytes(found.code[0])));
  return json_response(json_object([&](JsonWriter& json) {
    json.field("name", name);
    write_counters(json, found.index.functions[0].counters);
    json.field("disassembly_format", found.index.disassembly_format);
    write_instructions(json, found.code[0]);
  }));
}

Result<Response> get_function(RunStore& store, const ProfileRow& profile, const Request& request) {
  return function_response(store, profile, request.path_part("name"));
}

Result<Response> get_disassembly(RunStore& store, const ProfileRow& profile, const Request& request) {
  if (!request.has_parameter("function")) return fail(Fault::kUsage, "function: give the name of a function");
  return function_response(store, profile, request.parameter("function"));
}

// Only one function at a time is in memory, beside the answer.
Result<Response> get_document(RunStore& store, const ProfileRow& profile, const Request& request) {
  INGLE_ASSIGN(const std::shared_ptr<const lnt::Index> index, store.index(profile));
  Deadline deadline(0, request.is_abandoned);
  uint64_t bytes = 0;
  const auto write_function = [&](JsonWriter& json, const std::string& name) -> Status {
    INGLE_TRY(deadline.check());
    INGLE_ASSIGN(const lnt::Code code, store.code(profile, name));
    INGLE_TRY(check_answer(profile, bytes += name.size() + instruction_bytes(code)));
    json.object([&] {
      json.field("name", name);
      write_instructions(json, code);
    });
    return {};
  };
  Status status;
  std::string body = json_object([&](JsonWriter& json) {
    json.field("disassembly_format", index->disassembly_format);
    write_counters(json, index->counters);
    json.key("functions").array(index->functions, [&](const lnt::Function& function) {
      if (status) status = write_function(json, function.name);
    });
  });
  INGLE_TRY(status);
  return json_response(std::move(body));
}

// Of the test's name, only what is harmless in a header and on any disk.
std::string file_name(const ProfileRow& profile) {
  constexpr size_t kLongest = 100;
  std::string name = profile.test.substr(profile.test.size() - std::min(profile.test.size(), kLongest));
  for (char& c : name) c = is_letter(c) || is_digit(c) || c == '-' ? c : '_';
  return name + (profile.form == runs::BlobForm::kVersion2 ? ".lntprof" : ".json.gz");
}

Result<Response> get_blob(RunStore& store, const ProfileRow& profile, const Request& /*request*/) {
  Response response{.content_type = "application/octet-stream", .may_compress = false};
  INGLE_ASSIGN(response.body, store.blob(profile));
  response.headers.emplace_back("Content-Disposition", fmt::format("attachment; filename=\"{}\"", file_name(profile)));
  return response;
}

}  // namespace

void add_lnt_profile_routes(Routes& routes, RunStore& store) {
  using Handle = std::function<Result<Response>(RunStore&, const ProfileRow&, const Request&)>;
  const auto add = [&](const char* rest, const Handle& handle) {
    const auto answer = [&store, handle](const Request& request) -> Result<Response> {
      INGLE_ASSIGN(const ProfileRow profile, store.catalog().profile(suite_of(request), request.path_part("uuid")));
      return handle(store, profile, request);
    };
    routes.push_back(lnt_route("GET", std::string("/api/suites/{suite}/profiles/{uuid}") + rest, Scope::kRead, answer));
  };
  const auto documents = std::make_shared<runs::Turns>(runs::kHeavyTasksAtOnce);
  add("", get_profile);
  add("/functions", list_functions);
  add("/functions/{name...}", get_function);
  add("/disassembly", get_disassembly);
  add("/blob", get_blob);
  add("/document", [documents](RunStore& from, const ProfileRow& profile, const Request& request) {
    const auto turn = documents->take();
    return get_document(from, profile, request);
  });
}

}  // namespace ingle

#include "server/lnt/bodies.h"

#include <fmt/core.h>

#include <algorithm>

namespace ingle {
namespace {

void write_fields(JsonWriter& json, std::string_view key, const runs::Fields& fields) {
  json.key(key).object([&] {
    for (const auto& field : fields) std::visit([&](const auto& held) { json.field(field.first, held); }, field.second);
  });
}

void write_names(JsonWriter& json, std::string_view key, const std::vector<std::string>& names) {
  json.key(key).objects(names, [&](const std::string& name) { json.field("name", name); });
}

uint64_t quoted_bytes(std::string_view text) {
  const auto may_be_escaped = [](unsigned char c) { return c < 0x20 || c >= 0x7F || c == '"' || c == '\\'; };
  return text.size() + 2 + 5 * std::count_if(text.begin(), text.end(), may_be_escaped);
}

}  // namespace

void write_members(JsonWriter& json, const runs::Suite& suite) {
  json.field("name", suite.name);
  write_names(json, "metrics", suite.metrics);
  write_names(json, "machine_fields", suite.machine_fields);
  write_names(json, "commit_fields", suite.commit_fields);
}

void write_members(JsonWriter& json, const runs::Machine& machine) {
  json.field("name", machine.name);
  json.field("tracked", machine.tracked);
  write_fields(json, "fields", machine.fields);
  json.field("last_run_at", machine.last_run_at ? std::optional(format_time(*machine.last_run_at)) : std::nullopt);
}

void write_members(JsonWriter& json, const runs::Commit& commit) {
  json.field("value", commit.value);
  json.field("ordinal", commit.ordinal);
  json.field("tag", commit.tag);
  write_fields(json, "fields", commit.fields);
}

void write_members(JsonWriter& json, const runs::Run& run) {
  json.field("uuid", run.uuid);
  json.field("machine", run.machine);
  json.field("commit", run.commit);
  json.field("submitted_at", format_time(run.submitted_at));
}

void write_members(JsonWriter& json, const runs::Sample& sample) {
  json.field("test", sample.test);
  write_fields(json, "metrics", sample.metrics);
}

void write_members(JsonWriter& json, const runs::ProfileRow& profile) {
  json.field("test", profile.test);
  json.field("uuid", profile.uuid);
}

// The parameters are JSON already.
std::string run_with_parameters(const runs::Run& run) {
  JsonWriter members;
  write_members(members, run);
  return fmt::format("{{{},\"run_parameters\":{}}}\n", members.take(), run.parameters);
}

void write_instructions(JsonWriter& json, const lnt::Code& code) {
  json.key("instructions").objects(code.instructions, [&](const lnt::Instruction& instruction) {
    json.field("address", instruction.address);
    json.key("counters").object([&] {
      for (size_t i = 0; i < code.counters.size(); ++i) json.field(code.counters[i], instruction.values[i]);
    });
    json.field("text", instruction.text);
  });
}

uint64_t instruction_bytes(const lnt::Code& code) {
  constexpr uint64_t kKeysAndAddress = 54;
  constexpr uint64_t kLongestValue = 26;
  uint64_t each = kKeysAndAddress;
  for (const std::string& counter : code.counters) each += quoted_bytes(counter) + kLongestValue;
  uint64_t bytes = each * code.instructions.size();
  for (const lnt::Instruction& instruction : code.instructions) bytes += quoted_bytes(instruction.text);
  return bytes;
}

}  // namespace ingle

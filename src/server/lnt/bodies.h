// LNT's objects as JSON. Each function writes the members of one, and its caller the braces.
#pragma once

#include "base/json_writer.h"
#include "lnt/model.h"
#include "runs/run.h"

namespace ingle {

void write_members(JsonWriter& json, const runs::Suite& suite);
void write_members(JsonWriter& json, const runs::Machine& machine);
void write_members(JsonWriter& json, const runs::Commit& commit);
void write_members(JsonWriter& json, const runs::Run& run);  // As lists have it, without its parameters.
void write_members(JsonWriter& json, const runs::Sample& sample);
void write_members(JsonWriter& json, const runs::ProfileRow& profile);

// A whole document.
std::string run_with_parameters(const runs::Run& run);

// The member "counters", of totals or of a function's.
template <class Counters>
void write_counters(JsonWriter& json, const Counters& counters) {
  json.key("counters").object([&] {
    for (const auto& counter : counters) json.field(counter.name, counter.value);
  });
}

// The member "instructions", and no fewer bytes than it takes.
void write_instructions(JsonWriter& json, const lnt::Code& code);
uint64_t instruction_bytes(const lnt::Code& code);

}  // namespace ingle

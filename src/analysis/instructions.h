// What each instruction of a function costs, from a profile that has addresses and from its binaries.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "analysis/function_search.h"
#include "base/deadline.h"
#include "lnt/model.h"
#include "native/binary.h"
#include "profile/profile.h"

namespace ingle {

// Where some instructions are from. If that is inlined, it is the innermost function.
struct InstructionLine {
  std::string function;
  std::string file;
  int64_t start_line = 0;
  int64_t line = 0;
  bool inlined = false;
  bool matches = false;  // It is, or is inlined into, a function that was asked for.
  std::optional<std::string> text;
};

// A function as the binary has it. One that was asked for may be inlined into it.
struct FunctionInstructions {
  static constexpr size_t kTotal = 0;  // The two counters of the code. A call's total has that of what it calls.
  static constexpr size_t kSelf = 1;

  std::string name;
  std::string binary;  // As the profile spells it.
  std::string build_id;
  double self = 0;
  double total = 0;
  LabelSetId labels{};  // Of one of its samples.
  lnt::Code code;
  std::vector<InstructionLine> lines;
  std::vector<std::optional<uint32_t>> line_of;  // By instruction.
};

// Why a function that matches has no instructions.
struct MissingCode {
  enum Reason { kNoAddresses, kNoBinary, kNoCode, kNoDisassembler };

  Reason reason = kNoAddresses;
  std::string binary;
  std::string build_id;
  std::string detail;  // For the last two reasons.

  bool operator==(const MissingCode&) const = default;
};

struct InstructionListing {
  std::vector<FunctionInstructions> functions;  // By the magnitude of what the functions that match cost in each.
  size_t function_count = 0;                    // Before the limit.
  std::vector<MissingCode> missing;
  bool is_native = false;  // Whether a function that matches seems to be machine code.

  // Whether no function that has a value matches.
  bool is_empty() const { return functions.empty() && missing.empty(); }
};

// Gives null if the binary of the mapping is not known. It may be asked more than once.
using FindBinary = std::function<Result<std::shared_ptr<const native::Binary>>(MappingId)>;

// A `limit` of 0 keeps every function. Their lines have no text yet.
Result<InstructionListing> list_instructions(const Profile& profile, const Column& column, const FunctionSearch& search,
                                             const FindBinary& find_binary, size_t limit, Deadline deadline = {});

}  // namespace ingle

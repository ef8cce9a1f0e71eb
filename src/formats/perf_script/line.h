// The parts of one line of `perf script`. Its user chose the fields, so any of them may be absent.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace ingle::perf {

// "    4010 shop::total+0x1c (/opt/shop)"
struct FrameLine {
  std::string_view address;
  std::string_view place;  // All that follows it.
  size_t width = 0;        // Of the address and the blanks before it. perf pads addresses to 16.
};

// Nothing if the first word is not hexadecimal.
std::optional<FrameLine> split_address(std::string_view line);

struct Place {
  std::string_view symbol;  // Without its offset.
  std::string_view module;
  bool inlined = false;  // perf prints this instead of the module.

  // As nearly every module has: "/opt/shop" or "[kernel.kallsyms]".
  bool has_path() const { return module.starts_with('/') || module.starts_with('['); }
};

Place parse_place(std::string_view place);

// "  shop.cc:12", under its frame.
struct SourceLine {
  std::string_view file;  // Empty if perf did not find it.
  int64_t line = 0;
  bool inlined = false;
};

std::optional<SourceLine> parse_source_line(std::string_view line);

// "db writer 3  811/812 [002] 52.100000: 500000 cpu-clock: ...", which starts a sample.
struct Header {
  std::string_view comm;
  std::string_view event;
  std::optional<int64_t> period;
  bool has_thread = false;  // A process, thread or processor number.
  bool has_time = false;
  std::string_view tail;  // A tracepoint's payload, other fields and, with no call chain, the frame.
};

// Any text is a header, if only of a thread's name.
Header parse_header(std::string_view line);

// The only frame of a sample that has no call chain, from its header's tail.
std::optional<FrameLine> frame_in_tail(std::string_view tail);

// Registers, branches, instructions, page sizes and source code, which follow a call chain on lines of their own.
bool is_sample_detail(std::string_view line);

}  // namespace ingle::perf

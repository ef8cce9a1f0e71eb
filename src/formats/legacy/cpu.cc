// The file is machine words: the header 0, 3, version, microseconds, 0; for each stack its count, its depth and its
// addresses; and the trailer 0, 1, 0. Then comes text: a memory map, or in version 1 Java's table of names.
#include "formats/legacy/cpu.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/input.h"
#include "base/text.h"
#include "formats/lines.h"

namespace ingle::legacy {
namespace {

constexpr size_t kHeaderWords = 5;

struct Words {
  std::string_view bytes;
  size_t width = 0;
  bool big_endian = false;

  size_t size() const { return bytes.size() / width; }

  uint64_t operator[](size_t index) const {
    uint64_t word = 0;
    for (size_t i = 0; i < width; ++i) {
      word = word << 8 | static_cast<uint8_t>(bytes[index * width + (big_endian ? i : width - 1 - i)]);
    }
    return word;
  }
};

std::optional<Words> words_of(std::string_view bytes) {
  for (const size_t width : {8, 4}) {
    for (const bool big_endian : {false, true}) {
      const Words words{bytes, width, big_endian};
      if (words.size() >= 2 && words[0] == 0 && words[1] == 3) return words;
    }
  }
  return {};
}

struct Stack {
  int64_t count = 0;
  size_t first = 0;  // The index of its leaf among the words.
  size_t depth = 0;
};

struct Layout {
  std::vector<Stack> stacks;
  std::optional<std::string_view> text;  // Nothing if the trailer is missing.
};

Failure cut_off(const Words& words, size_t index) {
  return fail(Fault::kBadInput,
              fmt::format("the CPU profile is cut off or damaged at byte {}; record it again, and let "
                          "the program call ProfilerStop() or exit normally",
                          index * words.width));
}

Result<Layout> lay_out(const Words& words) {
  Layout layout;
  for (size_t next = kHeaderWords; next * words.width < words.bytes.size();) {
    const size_t left = words.size() - next;
    if (left < 2 || words[next] > INT64_MAX || words[next + 1] > left - 2) return cut_off(words, next);
    const Stack stack{static_cast<int64_t>(words[next]), next + 2, words[next + 1]};
    next = stack.first + stack.depth;
    if (stack.count == 0 && stack.depth == 1 && words[stack.first] == 0) {
      layout.text = words.bytes.substr(next * words.width);
      break;
    }
    if (stack.count != 0) layout.stacks.push_back(stack);
  }
  return layout;
}

Status read_addresses(std::string_view text, bool is_java, const Limits& limits, Draft& draft) {
  if (trim(text).empty()) return {};
  INGLE_ASSIGN(Input input, Input::of_bytes(text, limits));
  LineReader lines(input);
  while (const auto line = lines.next()) {
    if (line->empty() || line->starts_with("---") || line->starts_with("MAPPED_LIBRARIES:")) continue;
    if (!(is_java ? draft.book().read_java_symbol(*line) : draft.book().read_mapping(*line))) lines.skip();
  }
  return lines.finish(draft.samples());
}

// Old profilers leave the frames of their signal handler right above the leaf. Such a frame is in nearly every stack,
// and in a library of the system's or the profiler's. Returns their addresses.
std::vector<uint64_t> handler_frames(const Words& words, const std::vector<Stack>& stacks, const AddressBook& book) {
  std::vector<uint64_t> found;
  for (size_t level = 1; level <= 2 && found.size() + 1 == level; ++level) {
    std::map<uint64_t, size_t> uses;
    for (const Stack& stack : stacks) {
      if (stack.depth > level + 1) ++uses[words[stack.first + level]];
    }
    for (const auto& [address, count] : uses) {
      if (count < stacks.size() - stacks.size() / 32) continue;
      const std::string_view library = book.library_at(address);
      if (library.starts_with("libpthread") || library.starts_with("libprofiler") || library == "[vdso]") {
        found.push_back(address);
      }
    }
  }
  return found;
}

// The leaf is where the signal came. The rest are return addresses, of which the first may repeat the leaf.
void add_native_frames(const Words& words, const Stack& stack, const std::vector<uint64_t>& handler, Record& record) {
  for (size_t level = 0; level < stack.depth; ++level) {
    const uint64_t address = words[stack.first + level];
    const bool above_leaf = record.stack.size() == 1;
    if (above_leaf && (address == record.stack[0].offset || std::count(handler.begin(), handler.end(), address) > 0)) {
      continue;
    }
    record.stack.push_back({.offset = level == 0 || address == 0 ? address : address - 1});
  }
}

}  // namespace

bool looks_like_cpu(std::string_view start) { return words_of(start).has_value(); }

Status read_cpu(std::string_view bytes, const Limits& limits, Draft& draft) {
  const std::optional<Words> found = words_of(bytes);
  if (!found) return fail(Fault::kBadInput, "the header of the CPU profile is missing; record it again");
  const Words& words = *found;
  if (words.size() < kHeaderWords) return cut_off(words, words.size());
  if (words[2] > 1) return fail(Fault::kBadInput, fmt::format("the CPU profile has the unknown version {}", words[2]));
  if (words[3] == 0 || words[3] > INT64_MAX / 1000) return cut_off(words, 3);
  const bool is_java = words[2] == 1;
  const auto period = static_cast<int64_t>(words[3] * 1000);
  const bool is_rewritten = !draft.book().empty();  // By --raw, which leaves out the period and the trailer.

  INGLE_ASSIGN(const Layout layout, lay_out(words));
  if (layout.text) {
    INGLE_TRY(in_context("after the stacks", read_addresses(*layout.text, is_java, limits, draft)));
  } else if (!is_rewritten) {
    draft.samples().warn(
        "the CPU profile has no trailer, so samples may be missing: the program was killed, or still runs");
  }
  draft.add_type("samples", "count");
  if (!is_rewritten) {
    draft.add_type("cpu", "nanoseconds");
    draft.samples().metadata().period = {"cpu", "nanoseconds", period};
  }

  const std::vector<uint64_t> handler = handler_frames(words, layout.stacks, draft.book());
  for (const Stack& stack : layout.stacks) {
    Record& record = draft.open_record();
    record.values = {stack.count};
    if (!is_rewritten) record.values.push_back(product(stack.count, period));
    if (is_java) {
      for (size_t level = 0; level < stack.depth; ++level)
        record.stack.push_back({.offset = words[stack.first + level]});
    } else {
      add_native_frames(words, stack, handler, record);
    }
    INGLE_TRY(draft.check_limits());
  }
  return {};
}

}  // namespace ingle::legacy

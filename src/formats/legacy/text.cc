#include "formats/legacy/text.h"

#include <algorithm>

#include "base/text.h"
#include "formats/line_scanner.h"
#include "formats/lines.h"

namespace ingle::legacy {
namespace {

constexpr size_t kLongestBanner = size_t{64} << 10;

const Family* family_of(std::string_view line) {
  for (const Family* family : {&kHeap, &kJemalloc, &kGoCounts, &kContention, &kGoroutineDump, &kJavaHeap, &kThreadz}) {
    if (family->starts_with(line)) return family;
  }
  return nullptr;
}

bool starts_symbols(std::string_view line) {
  LineScanner fields(line);
  return fields.take("--- symbol") && fields.at_end();
}

bool starts_memory_map(std::string_view line) {
  return line.ends_with("MAPPED_LIBRARIES:") ||
         (line.ends_with("---") && line.find("Memory map:") != std::string_view::npos);
}

bool is_binary(std::string_view line) {
  return std::any_of(line.begin(), line.end(), [](unsigned char c) { return c < '\a' || c == '\b'; });
}

// The next line that is not blank, trimmed.
std::optional<std::string_view> next_text(LineReader& lines) {
  while (const auto line = lines.next()) {
    if (const std::string_view text = trim(*line); !text.empty()) return text;
  }
  return {};
}

// Reads up to the first line of a family, and returns that.
std::optional<std::string_view> read_preamble(LineReader& lines, Draft& draft) {
  bool has_symbols = false;
  while (const auto line = next_text(lines)) {
    if (family_of(*line) != nullptr) return line;
    has_symbols = has_symbols || starts_symbols(*line);
    if (!has_symbols || !(line->starts_with("---") || draft.book().read_raw_symbol(*line))) lines.skip();
  }
  return {};
}

}  // namespace

Opening opening_of(std::string_view start) {
  Opening opening;
  for (start = start.substr(0, kLongestBanner); !start.empty() && opening.family == nullptr;) {
    const std::string_view line = start.substr(0, start.find('\n'));
    start.remove_prefix(std::min(line.size() + 1, start.size()));
    if (is_binary(line)) break;
    opening.family = family_of(trim(line));
    opening.raw_symbols = opening.raw_symbols || starts_symbols(trim(line));
  }
  return opening;
}

Status read_text(Input& input, Draft& draft) {
  LineReader lines(input);
  const auto first_line = read_preamble(lines, draft);
  if (!first_line) {
    INGLE_TRY(lines.finish(draft.samples()));
    return lines.broken("the text ends before a profile starts; save it again");
  }
  const Family& family = *family_of(*first_line);
  const std::unique_ptr<Body> body = family.open(*first_line, draft);
  bool in_map = false;
  while (const auto line = next_text(lines)) {
    if (starts_memory_map(*line)) {
      in_map = true;
    } else if (!(in_map ? draft.book().read_mapping(*line) : body->read(*line))) {
      if (!family.repeats_first_line && family_of(*line) != nullptr) {
        return lines.broken("a second profile starts here; put each in a file of its own");
      }
      lines.skip();
    }
    INGLE_TRY(draft.check_limits());
  }
  INGLE_TRY(lines.finish(draft.samples()));
  if (const Status ended = body->finish(); !ended) return lines.broken(ended.error().message);
  return {};
}

Status read_symbols(Input& input, Draft& draft) {
  LineReader lines(input);
  if (read_preamble(lines, draft)) return lines.broken("a profile starts among the symbols of another");
  return lines.finish(draft.samples());
}

}  // namespace ingle::legacy

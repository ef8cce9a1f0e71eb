#include "formats/json_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "base/text.h"

namespace ingle {
namespace {

constexpr size_t kWindowBytes = size_t{64} << 10;
constexpr size_t kMaxDepth = size_t{1} << 18;  // A call tree takes two levels a frame.
constexpr std::string_view kBlanks = " \t\r\n";
constexpr std::string_view kReplacement = "\xEF\xBF\xBD";

size_t skip_blanks(std::string_view text, size_t at) {
  return std::min(text.find_first_not_of(kBlanks, at), text.size());
}

// An object with a key, or a list of objects, unlike "[warning]" or "{main}".
bool opens_json(std::string_view text, size_t at) {
  const std::string_view next = text.substr(skip_blanks(text, at + 1), 1);
  return (text[at] == '{' && next == "\"") || (text[at] == '[' && next == "{");
}

// Returns where the value ends, or where it stops being JSON.
size_t collect_keys(std::string_view text, size_t at, JsonKeys& keys) {
  for (size_t depth = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '{' || c == '[') ++depth;
    if ((c == '}' || c == ']') && --depth == 0) break;
    if (c != '"') continue;
    const size_t start = ++at;
    while (at < text.size() && text[at] != '"' && text[at] != '\n') at += text[at] == '\\' ? 2 : 1;
    if (at >= text.size() || text[at] == '\n') break;
    if (text.substr(skip_blanks(text, at + 1), 1) != ":") continue;
    keys.all.push_back(text.substr(start, at - start));
    if (depth == 1) keys.outer.push_back(keys.all.back());
  }
  return at;
}

// The code of a \uXXXX at the front of `text`, or 0.
uint32_t escaped_unit(std::string_view text) {
  uint32_t unit = 0;
  if (text.size() >= 6 && text.starts_with("\\u")) std::from_chars(text.data() + 2, text.data() + 6, unit, 16);
  return unit;
}

void warn_of_lines(std::string_view text, std::string_view where, JsonText& out) {
  uint64_t count = 0;
  std::string_view first;
  for (size_t at = skip_blanks(text, 0); at < text.size(); at = skip_blanks(text, at)) {
    const size_t end = std::min(text.find('\n', at), text.size());
    if (++count == 1) first = trim(text.substr(at, end - at));
    at = end;
  }
  if (count == 1) out.warnings.push_back(fmt::format("skipped 1 line {} the JSON: {}", where, in_quotes(first)));
  if (count > 1) {
    out.warnings.push_back(
        fmt::format("skipped {} lines {} the JSON, the first being {}", count, where, in_quotes(first)));
  }
}

class Extractor {
 public:
  Extractor(std::string_view file, size_t start) : file_(file), at_(start), copied_(start) {}

  Result<JsonText> extract(size_t padding) && {
    const std::string_view before = file_.substr(0, at_);
    out_.first_line += std::count(before.begin(), before.end(), '\n');
    warn_of_lines(before, "above", out_);
    INGLE_TRY(pass_value());
    out_.text.reserve(out_.text.size() + (at_ - copied_) + padding);
    copy();
    warn_of_lines(file_.substr(at_), "after", out_);
    if (replaced_ > 0) {
      out_.warnings.push_back(
          fmt::format("the JSON is not all Unicode: U+FFFD stands for the bad characters, {} in all", replaced_));
    }
    return std::move(out_);
  }

 private:
  Status pass_value() {
    size_t depth = 0;
    while (at_ < file_.size()) {
      const char c = file_[at_++];
      if (c == '"') {
        INGLE_TRY(pass_string());
      } else if (c == '{' || c == '[') {
        out_.depth = std::max(out_.depth, ++depth);
        if (depth > kMaxDepth) {
          return fail(Fault::kTooLarge,
                      fmt::format("{}: the JSON is nested past the limit of {} levels", place(), kMaxDepth));
        }
      } else if ((c == '}' || c == ']') && --depth == 0) {
        return {};
      }
    }
    return cut_off();
  }

  Status pass_string() {
    while (at_ < file_.size()) {
      const auto c = static_cast<uint8_t>(file_[at_]);
      if (c == '"') {
        ++at_;
        return {};
      }
      if (c == '\\') {
        pass_escape();
      } else if (c >= 0x80) {
        const size_t length = utf8_length(file_.substr(at_));
        at_ += length;
        if (length == 0) replace_bad(1);
      } else if (c >= ' ') {
        ++at_;
      } else if (c != '\n' && c != '\r') {
        replace(1, fmt::format("\\u{:04x}", c));  // Writers that make their JSON by hand forget to escape tabs.
      } else if (skip_blanks(file_, at_) == file_.size()) {
        break;
      } else {
        return fail(
            Fault::kBadInput,
            fmt::format("{}: the line ends within a string; the JSON is cut off there, or its lines were wrapped",
                        place()));
      }
    }
    return cut_off();
  }

  // JavaScript allows half a surrogate pair in a name, and UTF-8 does not.
  void pass_escape() {
    const uint32_t unit = escaped_unit(file_.substr(at_));
    if (unit >> 11 != 0xD800 >> 11) {
      at_ = std::min(at_ + 2, file_.size());
    } else if (unit < 0xDC00 && escaped_unit(file_.substr(at_ + 6)) >> 10 == 0xDC00 >> 10) {
      at_ += 12;
    } else {
      replace_bad(6);
    }
  }

  void replace_bad(size_t length) {
    ++replaced_;
    replace(length, kReplacement);
  }

  void replace(size_t length, std::string_view text) {
    copy();
    out_.text += text;
    copied_ = at_ += length;
  }

  void copy() {
    out_.text += file_.substr(copied_, at_ - copied_);
    copied_ = at_;
  }

  std::string place() {
    copy();
    return out_.place(out_.text.size());
  }

  Failure cut_off() {
    return fail(
        Fault::kBadInput,
        fmt::format("the JSON is cut off at {}; copy the file again, or let the profiler finish writing it", place()));
  }

  std::string_view file_;
  size_t at_;
  size_t copied_;
  uint64_t replaced_ = 0;
  JsonText out_;
};

}  // namespace

bool JsonKeys::has_outer(std::string_view key) const {
  return std::find(outer.begin(), outer.end(), key) != outer.end();
}

bool JsonKeys::has(std::string_view key) const { return std::find(all.begin(), all.end(), key) != all.end(); }

std::optional<size_t> find_json(std::string_view file, JsonTest is_wanted) {
  const std::string_view text = file.substr(0, kWindowBytes);
  for (size_t at = skip_blanks(text, 0); at < text.size(); at = skip_blanks(text, text.find('\n', at))) {
    if (!opens_json(text, at)) continue;
    JsonKeys keys;
    const size_t end = collect_keys(text, at, keys);
    if (is_wanted(keys)) return at;
    at = end;  // Such as a line of a log.
  }
  return std::nullopt;
}

std::string JsonText::place(size_t offset) const {
  const std::string_view before = std::string_view(text).substr(0, offset);
  return fmt::format("line {}, column {}", first_line + std::count(before.begin(), before.end(), '\n'),
                     before.size() - (before.rfind('\n') + 1) + 1);
}

Result<JsonText> extract_json(std::string_view file, size_t start, size_t padding) {
  return Extractor(file, start).extract(padding);
}

}  // namespace ingle

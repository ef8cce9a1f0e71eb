#include "formats/legacy/rows.h"

#include <fmt/core.h>

#include <cmath>

#include "base/text.h"

namespace ingle::legacy {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

// `text` starts after a backslash, and loses the escape.
bool take_escape(std::string_view& text, std::string& out) {
  if (text.empty()) return false;
  const char kind = text.front();
  text.remove_prefix(1);
  const size_t digits = kind == 'x' ? 2 : kind == 'u' ? 4 : kind == 'U' ? 8 : 0;
  if (digits == 0) {
    const size_t control = std::string_view("abtnvfr").find(kind);
    out += control == kNowhere ? kind : static_cast<char>('\a' + control);
    return true;
  }
  const auto code = LineScanner(text.substr(0, digits)).hex();
  if (!code || text.size() < digits) return false;
  text.remove_prefix(digits);
  if (kind == 'x') {
    out += static_cast<char>(*code);
  } else {
    append_utf8(out, static_cast<uint32_t>(*code));
  }
  return true;
}

// A string as Go's %q writes it.
std::optional<std::string> take_quoted(LineScanner& line) {
  std::string_view text = line.rest();
  if (!text.starts_with('"')) return {};
  text.remove_prefix(1);
  std::string out;
  while (!text.empty()) {
    const char next = text.front();
    text.remove_prefix(1);
    if (next == '"') {
      line = LineScanner(text);
      return out;
    }
    if (next != '\\') {
      out += next;
    } else if (!take_escape(text, out)) {
      break;
    }
  }
  return {};
}

std::optional<Allocations> take_allocations(LineScanner& line) {
  const auto objects = line.integer();
  if (!objects || !line.take(":")) return {};
  const auto bytes = line.integer();
  if (!bytes) return {};
  return Allocations{*objects, *bytes};
}

}  // namespace

std::optional<std::vector<Frame>> take_stack(LineScanner& line, Numbers numbers) {
  if (!line.take("@")) return {};
  std::vector<Frame> stack;
  while (const auto number = line.address()) {
    if (*number != 0) stack.push_back({.offset = numbers == Numbers::kIds ? *number : *number - 1});
  }
  if (!line.at_end()) return {};
  return stack;
}

std::optional<LabelSet> take_go_labels(LineScanner& line) {
  if (!line.take("{")) return {};
  LabelSet labels;
  while (!line.take("}")) {
    auto key = take_quoted(line);
    if (!key || !line.take(":")) return {};
    auto value = take_quoted(line);
    if (!value) return {};
    labels.push_back({std::move(*key), std::move(*value)});
    line.take(",");
  }
  return labels;
}

bool set_place(Frame& frame, std::string_view text, Draft& draft) {
  const size_t colon = text.rfind(':');
  const auto line = colon == kNowhere ? std::nullopt : parse_integer(text.substr(colon + 1));
  if (!line) return false;
  frame.file = draft.intern(text.substr(0, colon));
  frame.line = *line;
  return true;
}

Record* Rows::open(LineScanner rest, Numbers numbers) {
  auto stack = take_stack(rest, numbers);
  if (!stack) return nullptr;
  named_ = false;
  Record& record = draft_.open_record();
  record.stack = std::move(*stack);
  return &record;
}

bool Rows::read_other(std::string_view line) {
  LineScanner comment(line);
  if (!comment.take("#")) {
    // The comments below a damaged row do not belong to the row before it.
    if (line.find('@') != kNowhere) draft_.close_record();
    return false;
  }
  Record* record = draft_.record();
  if (comment.take("labels:")) {
    auto labels = take_go_labels(comment);
    if (!labels || record == nullptr) return false;
    record->labels = std::move(*labels);
  } else if (const auto address = comment.address()) {
    return record != nullptr && read_frame(*address, comment.rest(), *record);
  }
  return true;
}

// `text` is "main.sell+0x24  shop/main.go:7", or empty for code that is not Go's.
bool Rows::read_frame(uint64_t address, std::string_view text, Record& record) {
  Frame frame{.offset = address};
  uint64_t entry = 0;
  if (!text.empty()) {
    const size_t plus = text.find("+0x");
    if (plus == kNowhere) return false;
    LineScanner rest(text.substr(plus + 1));
    entry = address - rest.address().value_or(0);
    if (!rest.at_end() && !set_place(frame, rest.rest(), draft_)) return false;
    frame.name = draft_.intern(text.substr(0, plus));
  }
  if (!named_) record.stack.clear();
  named_ = true;
  if (!record.stack.empty() && entry != 0 && entry == entry_) {
    record.stack.back().inlined = record.stack.back().name != frame.name;  // Or else it is recursion.
  }
  entry_ = entry;
  if (frame != Frame{}) record.stack.push_back(frame);
  return true;
}

double Allocations::scale(int64_t rate) const {
  if (rate <= 1 || objects == 0) return 1;
  if (bytes == 0) return 0;
  const double mean_size = std::abs(static_cast<double>(bytes) / static_cast<double>(objects));
  return -1 / std::expm1(-mean_size / static_cast<double>(rate));
}

std::optional<HeapCounts> take_heap_counts(LineScanner& line) {
  const auto in_use = take_allocations(line);
  if (!in_use || !line.take("[")) return {};
  const auto ever = take_allocations(line);
  if (!ever || !line.take("]")) return {};
  return HeapCounts{*in_use, *ever};
}

void check_total(double found, int64_t stated, std::string_view what, Draft& draft) {
  if (found >= static_cast<double>(stated)) return;
  draft.samples().warn(fmt::format(
      "the stacks hold {:.0f} of the {} {} that the first line counts; if the file is cut off, save it again", found,
      stated, what));
}

}  // namespace ingle::legacy

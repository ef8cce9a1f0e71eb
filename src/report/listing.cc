#include "report/listing.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "base/text.h"
#include "report/quantity.h"
#include "report/text.h"
#include "symbols/demangle.h"

namespace ingle {
namespace {

constexpr size_t kTabWidth = 4;
constexpr size_t kMaxColumns = 200;  // A minified script is one line.
constexpr size_t kMaxCalls = 5;
constexpr double kHotShare = 0.1;  // Of the function's total.
constexpr std::string_view kHot = "1;31";
constexpr std::string_view kCall = "36";

std::string code_text(std::string_view line) {
  std::string text;
  size_t column = 0;
  for (; !line.empty() && column < kMaxColumns; line.remove_prefix(std::max<size_t>(utf8_length(line), 1))) {
    const size_t width = line[0] == '\t' ? kTabWidth - column % kTabWidth : 1;
    text += line[0] == '\t' ? std::string(width, ' ') : line.substr(0, std::max<size_t>(utf8_length(line), 1));
    column += width;
  }
  text.resize(text.find_last_not_of(' ') + 1);
  return printable(text) + (line.empty() ? "" : " ...");
}

bool has_lines(const FunctionLines& function) { return !function.lines.empty() && function.lines.back().line != 0; }

// Writes one function.
class FunctionText {
 public:
  FunctionText(const Summary& summary, const Listing& listing, const FunctionLines& function,
               const FunctionSource& source, const ListingStyle& style)
      : summary_(summary),
        with_objects_(!listing.objects_type.empty()),
        function_(function),
        source_(source),
        style_(style) {}

  std::string text() {
    add_row({"SELF", "TOTAL", "TOTAL%", "OBJECTS", "LINE"}, "");
    int64_t previous = 0;
    for (const auto& [number, cost] : chosen_lines()) {
      if (previous != 0 && number - 1 > previous && source_.text) add_gap();
      add_line(number, cost);
      previous = number;
    }
    if (previous != 0 && previous < source_.extent.last) add_gap();
    return title() + without_trailing_spaces(table_text(rows_, style_.colour));
  }

 private:
  std::string quantity(Number value) const { return format_quantity(value, summary_.type.unit); }

  std::string title() const {
    std::string place = source_.text ? source_.path : function_.file;
    if (!source_.revision.empty()) place += " at " + source_.revision;
    const std::string_view remark = !source_.mismatch.empty()   ? " (seems not to match the profile)"
                                    : !source_.doubt.empty()    ? " (may be another file)"
                                    : !source_.searched.empty() ? " (source not found)"
                                                                : "";
    const Cost& cost = function_.cost;
    return fmt::format(
        "{}{}{}\nself {} ({}), total {} ({})\n", styled(printable(display_name(function_.name)), kBold, style_.colour),
        place.empty() ? "" : " in " + printable(place), remark, quantity(cost.self),
        format_share(cost.self, summary_.total), quantity(cost.total), format_share(cost.total, summary_.total));
  }

  // Those with a value, their context, and the function's first. A gap of one line is filled.
  std::map<int64_t, const LineCost*> chosen_lines() const {
    std::map<int64_t, const LineCost*> lines;
    for (const LineCost& line : function_.lines) lines[line.line] = &line;
    const auto [first, last] = source_.extent;
    const auto context = static_cast<int64_t>(std::min<uint64_t>(style_.context, last));
    int64_t next = first;
    const auto add_around = [&](int64_t middle) {
      if (middle < source_.extent.first || middle > source_.extent.last) return;
      if (middle - context > next + 1) next = middle - context;
      const int64_t end = middle + context + 1 >= source_.extent.last ? source_.extent.last : middle + context;
      for (; next <= end; ++next) lines.try_emplace(next);
    };
    if (first <= last) lines.try_emplace(next++);
    if (!has_lines(function_)) add_around(first);
    for (const LineCost& line : function_.lines) add_around(line.line);
    return lines;
  }

  void add_line(int64_t number, const LineCost* line) {
    const std::string code = source_.text ? code_text(source_.text->line(number)) : "";
    const std::string label = number == 0 ? "?" : std::to_string(number);
    if (line == nullptr) return add_row({"", "", "", "", label}, styled(code, kFaint, style_.colour));

    const Cost& cost = line->cost;
    const bool is_hot = std::abs(as_double(cost.total)) >= kHotShare * std::abs(as_double(function_.cost.total));
    add_row({as_double(cost.self) == 0 ? "." : quantity(cost.self), quantity(cost.total),
             format_share(cost.total, summary_.total), format_quantity(cost.objects, "count"), label},
            styled(code, kHot, style_.colour && is_hot));
    add_calls(line->calls, std::string(std::min(code.find_first_not_of(' '), code.size()), ' '));
  }

  void add_calls(const std::vector<CallCost>& calls, const std::string& indent) {
    // A line with no number stands for many, so none of its calls is left out.
    const size_t shown = calls.size() <= kMaxCalls + 1 || !has_lines(function_) ? calls.size() : kMaxCalls;
    const auto add = [&](Number total, const std::string& what) {
      add_row({"", "", "", "", ""},
              styled(fmt::format("{}-> {} in {}", indent, quantity(total), what), kCall, style_.colour));
    };
    Sum rest;
    for (size_t i = 0; i < calls.size(); ++i) {
      const CallCost& call = calls[i];
      if (i < shown) add(call.total, printable(display_name(call.name)) + (call.inlined ? " (inlined)" : ""));
      if (i >= shown) rest.add(call.total);
    }
    if (shown < calls.size()) add(rest.value(), format_count(calls.size() - shown, "more function"));
  }

  void add_gap() { add_row({"", "", "", "", "..."}, ""); }

  void add_row(std::vector<std::string> cells, std::string text) {
    if (!with_objects_) cells.erase(cells.end() - 2);
    cells.push_back(std::move(text));
    rows_.push_back(std::move(cells));
  }

  static std::string without_trailing_spaces(std::string_view table) {
    std::string text;
    for (const std::string_view line : split(table.substr(0, table.size() - 1), '\n')) {
      text.append(line.substr(0, line.find_last_not_of(' ') + 1)) += '\n';
    }
    return text;
  }

  const Summary& summary_;
  bool with_objects_;
  const FunctionLines& function_;
  const FunctionSource& source_;
  const ListingStyle& style_;
  Table rows_;
};

// The kind of warning and its text, if the function needs one.
std::pair<std::string, std::string> source_warning(const FunctionLines& function, const FunctionSource& source) {
  const std::string name = display_name(function.name);
  const std::string file = function.file.empty() ? "the source of " + name : function.file;
  if (!source.mismatch.empty()) {
    return {"mismatch " + source.path,
            fmt::format("{} seems not to match the profile: {}; name the source that was built with --revision or "
                        "--source-dir",
                        source.path, source.mismatch)};
  }
  if (!source.doubt.empty()) {
    return {"doubt " + file, fmt::format("{} is shown for {}, but {}", source.path, file, source.doubt)};
  }
  if (!source.searched.empty()) {
    return {"missing " + file, fmt::format("cannot find {}; looked in {}; name its folder with --source-dir", file,
                                           join(source.searched, ", "))};
  }
  if (!has_lines(function)) {
    return {"lines", fmt::format("the profile has no line numbers for {}; for perf's, build with -g and run "
                                 "`perf script -F +srcline --full-source-path`",
                                 name)};
  }
  if (!source.text) return {"file", "the profile names no file for " + name};
  return {};
}

}  // namespace

std::string listing_text(const Summary& summary, const std::vector<TypeTotal>& types, const Listing& listing,
                         const ListingSources& sources, const ListingStyle& style) {
  std::string text = heading(summary, types, style.colour);
  const FunctionSource none;
  for (size_t i = 0; i < listing.functions.size(); ++i) {
    text +=
        '\n' + FunctionText(summary, listing, listing.functions[i], sources.empty() ? none : sources[i], style).text();
  }
  const std::string more = more_rows(listing.function_count - listing.functions.size(), "function", style.colour);
  return text + (more.empty() ? "" : "\n") + more;
}

std::vector<std::string> source_warnings(const Listing& listing, const ListingSources& sources) {
  std::vector<std::string> warnings;
  std::set<std::string> kinds;
  for (size_t i = 0; i < sources.size(); ++i) {
    auto [kind, text] = source_warning(listing.functions[i], sources[i]);
    if (!text.empty() && kinds.insert(kind).second) warnings.push_back(std::move(text));
  }
  return warnings;
}

}  // namespace ingle

#include "formats/julia_tree_line.h"

#include <algorithm>

#include "base/text.h"
#include "formats/line_scanner.h"

namespace ingle::julia {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

// The method of a closure's type: "#12#13" has "#12", "#sell##0#sell##1" has "#sell##0", and "#helper#3" has "helper".
std::string_view closure_name(std::string_view type) {
  for (size_t i = 2; i + 1 < type.size(); ++i) {
    if (type[i] != '#' || type[i - 1] == '#' || type[i + 1] == '#') continue;
    const std::string_view name = type.substr(0, i);
    return is_digit(name[1]) || name.find("##") != kNowhere ? name : name.substr(1);
  }
  return type;
}

// An inlined call is printed as the bare name, and any other with its signature. Both must give the same name.
std::string_view function_name(std::string_view call) {
  if (call.starts_with("(::")) {  // An object is called, as in (::Base.var"#12#13"{Bool})(x::Int64).
    const size_t end = call.find_first_of("{)");
    const std::string_view type = call.substr(3, end == kNowhere ? end : end - 3);
    const size_t open = type.find("var\"");
    if (open == kNowhere) return type;
    const std::string_view quoted = type.substr(open + 4);
    return quoted.starts_with('#') ? closure_name(quoted.substr(0, quoted.find('"'))) : type;
  }
  int braces = 0;
  for (size_t i = 1; i < call.size(); ++i) {
    braces += call[i] == '{' ? 1 : call[i] == '}' ? -1 : 0;
    if (call[i] == '(' && braces == 0) return call.substr(0, i);
  }
  return call;
}

// Takes "file:12  function". Files may hold colons and spaces.
bool read_frame(std::string_view text, NodeLine& node) {
  for (size_t colon = text.find(':'); colon != kNowhere; colon = text.find(':', colon + 1)) {
    const size_t end = std::min(text.find_first_not_of("0123456789?-", colon + 1), text.size());
    if (end == colon + 1 || (end < text.size() && text[end] != ';' && text[end] != ' ' && text[end] != '\t')) continue;
    node.file = text.substr(0, colon);
    node.line = std::max<int64_t>(0, parse_integer(text.substr(colon + 1, end - colon - 1)).value_or(0));
    LineScanner call(text.substr(end));
    call.take(";");
    const auto address = call.address();  // With combine=false.
    node.function = function_name(call.rest());
    if (node.function.empty()) node.address = address.value_or(0);
    return true;
  }
  return false;
}

bool read_unknown_frame(LineScanner text, NodeLine& node) {
  if (text.take("[unknown function] (pointer:") || text.take("unknown function (pointer:")) {
    node.address = text.address().value_or(0);
    return true;
  }
  return text.take("[unknown stackframe]") || text.take("unknown stackframe");
}

// Returns how many columns it takes. `column` is where it starts, which matters to tabs.
uint64_t take_indent(std::string_view& text, uint64_t column) {
  const uint64_t start = column;
  while (text.starts_with(' ') || text.starts_with('\t') || text.starts_with(kBar)) {
    column += text.front() == '\t' ? 8 - column % 8 : 1;
    text.remove_prefix(text.starts_with(kBar) ? kBar.size() : 1);
  }
  return column - start;
}

}  // namespace

std::optional<NodeLine> parse_node(std::string_view line) {
  const size_t bar = line.find(kBar);
  if (bar != kNowhere) {
    if (line.substr(0, bar).find_first_not_of("0123456789 \t") != kNowhere) return {};
    line.remove_prefix(bar + kBar.size());
  }
  NodeLine node{.indent = take_indent(line, bar == kNowhere ? 0 : bar + 1)};
  LineScanner fields(line);
  if (fields.take("+")) {  // The indent stops at half the width. "+N " is drawn within it, and gives the rest.
    const auto more = fields.integer();
    if (!more || *more < 0) return {};
    node.indent += *more + std::to_string(*more).size() + 2;
  }
  const auto count = parse_integer(fields.word());
  if (!count || *count < 0) return {};
  node.count = *count;
  if (read_unknown_frame(fields, node)) return node;
  if (bar == kNowhere && line.find(';') == kNowhere) return {};
  if (read_frame(fields.rest(), node)) return node;
  if (bar == kNowhere || !line.ends_with(kEllipsis)) return {};
  node.function = fields.rest();  // The terminal was too narrow for more than a part of the file's name.
  return node;
}

std::string without_escapes(std::string_view line) {
  std::string plain;
  for (size_t escape = line.find('\x1b'); escape != kNowhere; escape = line.find('\x1b')) {
    plain += line.substr(0, escape);
    line.remove_prefix(escape + 1);
    // A colour ends with "m". A link ends with a bell, or with an escape and a backslash.
    const size_t end = line.starts_with('[')   ? line.find('m')
                       : line.starts_with(']') ? line.find_first_of("\a\x1b")
                                               : 0;
    if (end >= line.size()) return plain;
    line.remove_prefix(line[end] == '\x1b' ? end : end + 1);
  }
  return plain += line;
}

}  // namespace ingle::julia

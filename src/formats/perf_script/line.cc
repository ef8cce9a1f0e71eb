// perf prints a sample's fields in this order, each of them optional:
//
//   comm pid/tid [cpu] misc tod time: period event: flags payload addr data_src weight cgroup
//   ip symbol+offset (module) srcline registers branches instruction phys_addr page_sizes ipc
//
// Thread names, payloads, symbols and paths may hold anything, so fields are found from the time or the event outwards.
// Where two numbers could be confused, the width that perf pads them to decides.
#include "formats/perf_script/line.h"

#include <algorithm>

#include "base/text.h"
#include "formats/lines.h"

namespace ingle::perf {
namespace {

constexpr size_t kNowhere = std::string_view::npos;
// Widths count the blank between two fields.
constexpr size_t kAddressWidth = 17;
constexpr size_t kPeriodWidth = 10;
constexpr size_t kThreadWidth = 6;
constexpr size_t kCommBytes = 16;

constexpr bool is_hex_digit(char c) { return is_digit(c) || (c >= 'a' && c <= 'f'); }
bool is_hex(std::string_view text) {
  return !text.empty() && std::all_of(text.begin(), text.end(), [](char c) { return is_hex_digit(c); });
}
bool is_decimal(std::string_view text) {
  return !text.empty() && std::all_of(text.begin(), text.end(), [](char c) { return is_digit(c); });
}
bool has(std::string_view text, std::string_view part) { return text.find(part) != kNowhere; }

struct Word {
  std::string_view text;
  size_t width = 0;  // With the blanks before it.
};

Word first_word(std::string_view text) {
  size_t begin = 0;
  while (begin < text.size() && is_blank(text[begin])) ++begin;
  size_t end = begin;
  while (end < text.size() && !is_blank(text[end])) ++end;
  return {text.substr(begin, end - begin), end};
}

Word take_word(std::string_view& text) {
  const Word word = first_word(text);
  text.remove_prefix(word.width);
  return word;
}

// `text` does not end in a blank.
Word last_word(std::string_view text) {
  size_t begin = text.size();
  while (begin > 0 && !is_blank(text[begin - 1])) --begin;
  const std::string_view word = text.substr(begin);
  while (begin > 0 && is_blank(text[begin - 1])) --begin;
  return {word, text.size() - begin};
}

template <class Test>
bool drop_last_word_if(std::string_view& text, Test test) {
  const Word word = last_word(text);
  if (!test(word.text)) return false;
  text.remove_suffix(word.width);
  return true;
}

bool is_id(std::string_view word) { return is_decimal(word) || word == "-1"; }

bool is_id_pair(std::string_view word) {
  const size_t slash = word.find('/');
  return slash != kNowhere && is_id(word.substr(0, slash)) && is_id(word.substr(slash + 1));
}

bool is_cpu(std::string_view word) {
  return word.size() >= 3 && word.front() == '[' && word.back() == ']' &&
         (is_id(word.substr(1, word.size() - 2)) || word == "[-01]");
}

bool is_misc(std::string_view word) { return !word.empty() && word.find_first_not_of("KUHGgMESp") == kNowhere; }

bool is_date_or_clock(std::string_view word) {
  return word.size() >= 8 && (word[4] == '-' || word[2] == ':') && word.find_first_not_of("0123456789-:.") == kNowhere;
}

bool ends_in_colon(std::string_view word) { return word.size() > 1 && word.back() == ':'; }

// How many decimals a word such as "52.100000:" has, or 0 if it is no time.
size_t time_decimals(std::string_view word) {
  if (!ends_in_colon(word) || !is_digit(word[0])) return 0;
  const size_t point = word.find_first_of(".,");
  if (point == kNowhere || !is_decimal(word.substr(0, point))) return 0;
  const std::string_view decimals = word.substr(point + 1, word.size() - point - 2);
  return is_decimal(decimals) ? decimals.size() : 0;
}

bool is_padded_address(const Word& word) {
  return word.width >= kAddressWidth && word.text.size() <= 16 && is_hex(word.text);
}

// It shows that the word before, though hexadecimal, is a period or a thread's name such as "dd".
bool continues_header(const Word& word) {
  return ends_in_colon(word.text) || is_id_pair(word.text) || (is_id(word.text) && word.width < kAddressWidth);
}

// The time or, failing that, the event: the first word that ends in a colon and is not in the thread's name. With
// neither, the result is an empty word where the frame starts, or at the end.
std::string_view find_anchor(std::string_view line) {
  const char* const comm_end = first_word(line).text.data() + std::min(kCommBytes - 1, trim(line).size());
  std::string_view anchor;
  bool is_short_time = false;  // As other tools than perf may print.
  std::string_view before;
  std::string_view rest = line;
  while (!rest.empty()) {
    const Word word = first_word(rest);
    if (is_padded_address(word) && !continues_header(first_word(rest.substr(word.width)))) break;
    rest.remove_prefix(word.width);
    if (time_decimals(word.text) >= 6) return word.text;
    if (ends_in_colon(word.text)) {
      const bool in_comm = word.text.data() + word.text.size() <= comm_end;
      const bool after_field = is_id(before) || is_id_pair(before) || is_cpu(before) || is_misc(before);
      if (anchor.empty() || (after_field && !is_short_time)) {
        anchor = word.text;
        is_short_time = after_field && time_decimals(anchor) != 0;
      }
      if (!in_comm && (after_field || line.size() - rest.size() > 2 * kCommBytes)) break;
    }
    before = word.text;
  }
  return anchor.empty() ? rest.substr(0, 0) : anchor;
}

// With no time between them, a period and a thread's number differ in their width, or in what they follow.
void take_last_period(std::string_view& front, Header& header) {
  const Word word = last_word(front);
  if (!is_decimal(word.text)) return;
  const std::string_view rest = front.substr(0, front.size() - word.width);
  const std::string_view before = last_word(rest).text;
  if (word.width < kPeriodWidth && !is_cpu(before) && !is_id_pair(before) && !is_date_or_clock(before)) return;
  header.period = parse_integer(word.text);
  front = rest;
}

// `front` is all that comes before the time and the period.
void read_thread(std::string_view front, Header& header) {
  if (drop_last_word_if(front, is_date_or_clock)) drop_last_word_if(front, is_date_or_clock);
  if (std::string_view rest = front; drop_last_word_if(rest, is_misc)) {
    const std::string_view before = last_word(rest).text;
    if (is_id(before) || is_id_pair(before) || is_cpu(before)) front = rest;
  }
  header.has_thread = drop_last_word_if(front, is_cpu);
  const Word last = last_word(front);
  const Word before = last_word(front.substr(0, front.size() - last.width));
  // --Latency prints the processor as a bare number of three columns.
  const bool after_thread = is_id_pair(before.text) || (is_id(before.text) && before.width >= kThreadWidth);
  if (!header.has_thread && is_id(last.text) && last.width < kThreadWidth && after_thread) {
    front.remove_suffix(last.width);
  }
  // perf pads a thread's number, so the 2 of "worker 2" is none.
  const bool in_name = !header.has_thread && last_word(front).width == 2 && last_word(front).text != "0";
  if (!in_name && (drop_last_word_if(front, is_id) || drop_last_word_if(front, is_id_pair))) header.has_thread = true;
  header.comm = trim(front);
}

void read_after_time(std::string_view rest, Header& header) {
  const Word first = first_word(rest);
  const std::string_view second = first_word(rest.substr(first.width)).text;
  if (is_decimal(first.text) && (ends_in_colon(second) || first.width < kAddressWidth)) {
    header.period = parse_integer(take_word(rest).text);
  }
  if (ends_in_colon(first_word(rest).text)) header.event = take_word(rest).text;
  header.tail = rest;
}

// Such as "0x4010/0x4050/P/-/-/0", or the same with symbols.
bool is_branch(std::string_view word) {
  // The flags are how it was predicted, and whether it was in a transaction.
  for (size_t at = word.find('/'); at != kNowhere; at = word.find('/', at + 1)) {
    if (at + 2 >= word.size() || word[at + 2] != '/' || (word[at + 1] != '-' && word[at + 1] != 'X')) continue;
    const std::string_view front = word.substr(0, at);
    for (const std::string_view prediction : {"/P", "/M", "/-", "/PN", "/MN"}) {
      if (front.ends_with(prediction)) return true;
    }
  }
  return false;
}

bool is_page_size(std::string_view word) {
  if (word == "N/A") return true;
  return word.size() > 1 && has("KMG", word.substr(word.size() - 1)) && is_decimal(word.substr(0, word.size() - 1));
}

bool starts_details(std::string_view word) {
  return word == "insn:" || word == "ilen:" || word == "IPC:" || (word.size() == 5 && word.starts_with("ABI:")) ||
         is_branch(word);
}

// Drops the fields that follow the frame.
std::string_view without_details(std::string_view text) {
  if (text.ends_with(')') && !has(text, ": ")) return text;
  std::string_view rest = text;
  while (!rest.empty() && !starts_details(first_word(rest).text)) take_word(rest);
  text.remove_suffix(rest.size());
  if (drop_last_word_if(text, is_page_size)) drop_last_word_if(text, is_page_size);
  // A physical address has no blank of its own, and so is one column narrower than the frame's.
  if (const Word last = last_word(text); last.width == kAddressWidth - 1 && is_hex(last.text)) {
    text.remove_suffix(last.width);
  }
  return text;
}

// Where "+0x1c" starts, if `symbol` ends so.
size_t offset_start(std::string_view symbol) {
  size_t at = symbol.size();
  while (at > 0 && is_hex_digit(symbol[at - 1])) --at;
  return at < symbol.size() && symbol.substr(0, at).ends_with("+0x") ? at - 3 : kNowhere;
}

// The parenthesis that the last character closes.
size_t matching_parenthesis(std::string_view text) {
  size_t depth = 0;
  for (size_t at = text.size(); at-- > 0;) {
    if (text[at] == ')') ++depth;
    if (text[at] == '(' && --depth == 0) return at;
  }
  return kNowhere;
}

// The parenthesis that opens the module, in a text that ends with one.
size_t module_start(std::string_view place) {
  for (size_t at = place.find('('); at != kNowhere; at = place.find('(', at + 1)) {
    if (at == 0 || !is_blank(place[at - 1])) continue;
    const std::string_view symbol = trim(place.substr(0, at));
    if (symbol == "[unknown]" || offset_start(symbol) != kNowhere) return at;
  }
  const size_t path = place.rfind(" (/");
  const size_t match = matching_parenthesis(place);
  if (match == kNowhere || (match != 0 && !is_blank(place[match - 1]))) {
    return place.starts_with("(/") ? 0 : path == kNowhere ? kNowhere : path + 1;
  }
  if (place[match + 1] == '/' || place[match + 1] == '[') return match;
  // A path may have a parenthesis that is never closed.
  if (path != kNowhere && place.find(')', path) > match) return path + 1;
  return place.find_first_of(" ,*&", match) == kNowhere ? match : kNowhere;
}

}  // namespace

std::optional<FrameLine> split_address(std::string_view line) {
  size_t begin = 0;
  while (begin < line.size() && is_blank(line[begin])) ++begin;
  if (line.substr(begin).starts_with("0x")) begin += 2;
  size_t end = begin;
  while (end < line.size() && is_hex_digit(line[end])) ++end;
  if (end == begin || end - begin > 16 || (end < line.size() && !is_blank(line[end]))) return {};
  return FrameLine{line.substr(begin, end - begin), line.substr(std::min(end + 1, line.size())), end};
}

Place parse_place(std::string_view place) {
  Place parts{.symbol = trim(place)};
  place = parts.symbol;
  if (const size_t open = place.ends_with(')') ? module_start(place) : kNowhere; open != kNowhere) {
    parts.symbol = trim(place.substr(0, open));
    parts.module = place.substr(open + 1, place.size() - open - 2);
  }
  parts.inlined = parts.module == "inlined";
  if (parts.inlined) parts.module = {};
  parts.symbol = parts.symbol.substr(0, offset_start(parts.symbol));
  parts.module = parts.module.substr(0, offset_start(parts.module));  // From -F dsoff.
  return parts;
}

std::optional<SourceLine> parse_source_line(std::string_view line) {
  std::string_view text = trim(without_details(line));
  SourceLine source{.inlined = drop_last_word_if(text, [](auto word) { return word == "(inlined)"; })};
  text = text.substr(0, text.rfind(" (discriminator "));
  // In place of a line that it cannot find, perf prints "module[address]" or "symbol+offset".
  const size_t mark = text.find_last_of(":[+");
  if (mark == kNowhere) return {};
  const std::string_view after = text.substr(mark + 1);
  if (text[mark] == '[') {
    return after.ends_with(']') && is_hex(after.substr(0, after.size() - 1)) ? std::optional(source) : std::nullopt;
  }
  if (!is_decimal(after) && after != "?") return {};
  if (text[mark] == ':' && !text.starts_with("??")) {
    source.file = text.substr(0, mark);
    source.line = parse_integer(after).value_or(0);
  }
  return source;
}

Header parse_header(std::string_view line) {
  Header header;
  const std::string_view anchor = find_anchor(line);
  std::string_view front = line.substr(0, anchor.data() - line.data());
  header.tail = line.substr(front.size() + anchor.size());
  while (!front.empty() && is_blank(front.back())) front.remove_suffix(1);
  header.has_time = time_decimals(anchor) != 0;
  if (header.has_time) {
    read_after_time(header.tail, header);
  } else {
    header.event = anchor;
    take_last_period(front, header);
  }
  if (!header.event.empty()) header.event.remove_suffix(1);
  read_thread(front, header);
  return header;
}

std::optional<FrameLine> frame_in_tail(std::string_view tail) {
  if (tail.empty()) return {};
  tail = without_details(tail);
  // A data address, its source and a weight are padded alike, but come earlier.
  std::string_view frame;
  for (std::string_view rest = tail; !rest.empty();) {
    const std::string_view from = rest;
    if (is_padded_address(take_word(rest)) && !first_word(rest).text.starts_with('|')) frame = from;
  }
  if (!frame.empty()) return split_address(frame);
  // The padding may have been lost.
  const std::optional<FrameLine> unpadded = split_address(tail);
  if (!unpadded || unpadded->place.empty() || has(unpadded->place, "|OP ")) return {};
  return unpadded->address.size() >= 4 || unpadded->place.ends_with(')') ? unpadded : std::nullopt;
}

bool is_sample_detail(std::string_view line) {
  const std::string_view first = first_word(line).text;
  if (first.starts_with('|')) return is_decimal(first.substr(1));
  if (starts_details(first) || is_page_size(first)) return true;
  const std::optional<FrameLine> frame = split_address(line);
  if (!frame) return false;
  const std::string_view second = first_word(frame->place).text;
  if (second == "insn:" || second == "ilen:") return true;
  return line[0] != '\t' && frame->width == kAddressWidth - 1 && (second.empty() || is_page_size(second));
}

}  // namespace ingle::perf

#include "symbols/short_name.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <tuple>
#include <vector>

#include "base/text.h"

namespace ingle {
namespace {

constexpr size_t kNone = std::string_view::npos;
constexpr size_t kWidth = 100;
constexpr std::string_view kOpeners = "<([";
constexpr std::string_view kClosers = ">)]";
constexpr std::string_view kEllipsis = "...";

// A bracketed list of arguments.
struct List {
  size_t open = 0;
  size_t close = 0;
  size_t parent = kNone;
  size_t depth = 0;
  bool of_parameters = false;  // These tell functions apart less often than template arguments do.
};

// Brackets that are part of the name do not start a list: "main.(*T).Run", "<T as Trait>::f", "f (file.py:1)".
bool starts_list(std::string_view name, size_t open, bool in_list) {
  if (open == 0) return false;
  const char before = name[open - 1];
  if (before == ' ') return in_list && name[open] == '(' && !name.substr(open).starts_with("(anonymous");
  if (before == ':') return name[open] == '<' && !name.substr(open).starts_with("<impl ");
  if (before == '_' && name[open] == '[' && open + 3 == name.size()) return false;  // "_[k]"
  return is_letter(before) || is_digit(before) || before == '_' || kClosers.find(before) != kNone ||
         (before & 0x80) != 0;
}

// The length of the C++ operator or the arrow at `place`, whose signs are no brackets. Zero if there is none.
size_t operator_length(std::string_view name, size_t place) {
  const std::string_view rest = name.substr(place);
  if (name.substr(0, place).ends_with("operator")) {
    for (const std::string_view sign : {"<=>", "<<", ">>", "<", ">", "()", "[]"}) {
      if (rest.starts_with(sign)) return sign.size();
    }
  }
  return rest.starts_with("->") || rest.starts_with("<-") ? 2 : 0;
}

// In order of their opening. None if the brackets do not pair up.
std::vector<List> find_lists(std::string_view name) {
  struct Open {
    char closer;
    size_t list;  // The innermost list that this bracket starts or is in.
    bool starts;
  };
  std::vector<List> lists;
  std::vector<Open> open;
  for (size_t i = 0; i < name.size(); ++i) {
    const size_t kind = kOpeners.find(name[i]);
    const bool negative_argument = name.substr(i).starts_with("<-") && i + 2 < name.size() && is_digit(name[i + 2]);
    if (const size_t length = negative_argument ? 0 : operator_length(name, i)) {
      i += length - 1;
    } else if (kind != kNone) {
      const size_t outer = open.empty() ? kNone : open.back().list;
      const bool starts = starts_list(name, i, outer != kNone);
      if (starts) lists.push_back({i, i, outer, outer == kNone ? 0 : lists[outer].depth + 1, name[i] == '('});
      open.push_back({kClosers[kind], starts ? lists.size() - 1 : outer, starts});
    } else if (kClosers.find(name[i]) != kNone) {
      if (open.empty() || open.back().closer != name[i]) return {};
      if (open.back().starts) lists[open.back().list].close = i;
      open.pop_back();
    }
  }
  return open.empty() ? lists : std::vector<List>();
}

// Which lists must go for a name of `length` bytes to fit.
std::vector<bool> choose_lists(const std::vector<List>& lists, size_t length) {
  std::vector<size_t> order(lists.size());
  std::iota(order.begin(), order.end(), 0);
  const auto key = [&](size_t i) {
    return std::tuple(lists[i].depth, lists[i].of_parameters, lists[i].close - lists[i].open);
  };
  std::stable_sort(order.begin(), order.end(), [&](size_t a, size_t b) { return key(a) > key(b); });

  std::vector<bool> chosen(lists.size());
  std::vector<size_t> saved(lists.size());
  for (const size_t i : order) {
    if (length <= kWidth) break;
    const size_t shown = lists[i].close - lists[i].open - 1 - saved[i];
    chosen[i] = shown > kEllipsis.size();
    const size_t gain = chosen[i] ? shown - kEllipsis.size() : 0;
    length -= gain;
    if (lists[i].parent != kNone) saved[lists[i].parent] += saved[i] + gain;
  }
  return chosen;
}

std::string replaced(std::string_view text, std::string_view from, std::string_view to) {
  std::string out;
  for (size_t place = text.find(from); place != kNone; place = text.find(from)) {
    out.append(text.substr(0, place)).append(to);
    text.remove_prefix(place + from.size());
  }
  return out.append(text);
}

std::string with_usual_spelling(std::string name) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 6> kSpellings = {{
      {"std::__cxx11::", "std::"},
      {"std::__1::", "std::"},
      {"[abi:cxx11]", ""},
      {"std::basic_string<char, std::char_traits<char>, std::allocator<char> >", "std::string"},
      {"std::basic_string_view<char, std::char_traits<char> >", "std::string_view"},
      {"go.shape.", ""},
  }};
  for (const auto& [from, to] : kSpellings) name = replaced(name, from, to);
  return name;
}

std::string without_crate_hashes(std::string_view name) {
  std::string out;
  for (size_t close = name.find("]::"); close != kNone; close = name.find("]::")) {
    const size_t open = name.substr(0, close).find_last_not_of("0123456789abcdef");
    const bool is_hash = open != kNone && name[open] == '[' && close - open > 12;
    out += name.substr(0, is_hash ? open : close + 1);
    name.remove_prefix(close + 1);
  }
  return out.append(name);
}

}  // namespace

std::string short_name(std::string_view name) {
  std::string whole = without_crate_hashes(name);
  if (whole.size() <= kWidth) return whole;
  whole = with_usual_spelling(std::move(whole));
  const std::vector<List> lists = find_lists(whole);
  const std::vector<bool> chosen = choose_lists(lists, whole.size());
  std::string out;
  size_t done = 0;
  for (size_t i = 0; i < lists.size(); ++i) {
    if (!chosen[i] || lists[i].open < done) continue;
    out.append(whole, done, lists[i].open + 1 - done).append(kEllipsis);
    done = lists[i].close;
  }
  return out.append(whole, done);
}

std::string without_arguments(std::string_view name) {
  std::string out;
  size_t done = 0;
  for (const List& list : find_lists(name)) {
    if (list.open < done) continue;
    out += name.substr(done, list.open - done);
    if (out.ends_with("::")) out.resize(out.size() - 2);  // Rust's "f::<T>"
    done = list.close + 1;
  }
  return out.append(name.substr(done));
}

}  // namespace ingle

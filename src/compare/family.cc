#include "compare/family.h"

#include <algorithm>
#include <initializer_list>
#include <set>
#include <utility>

#include "base/text.h"
#include "symbols/short_name.h"

namespace ingle {
namespace {

constexpr size_t kNone = std::string_view::npos;
constexpr std::string_view kDigits = "0123456789";
constexpr std::string_view kHexDigits = "0123456789abcdef";
constexpr char kBlank = '*';

bool ends_with_any(std::string_view text, std::initializer_list<std::string_view> ends) {
  return std::any_of(ends.begin(), ends.end(), [&](std::string_view end) { return text.ends_with(end); });
}

size_t run_length(std::string_view text, std::string_view characters) {
  return std::min(text.find_first_not_of(characters), text.size());
}

// Rust's "::h" and 16 hex digits.
bool take_rust_hash(std::string_view& name) {
  constexpr size_t kLength = 19;
  const std::string_view end = name.substr(name.size() - std::min(name.size(), kLength));
  if (!end.starts_with("::h") || run_length(end.substr(3), kHexDigits) != kLength - 3) return false;
  name.remove_suffix(kLength);
  return true;
}

// Whether the number between these two counts closures or classes. `before` has earlier ones blanked.
bool is_ordinal(std::string_view before, std::string_view after) {
  if (!after.empty() && (is_letter(after[0]) || after[0] == '_')) return false;
  return ends_with_any(before, {".func", ".gowrap", ".deferwrap", "-range", ".init.", "*.",  // Go
                                "#", "$_", "'lambda",                                        // C++, Rust and Julia
                                "$", "$Proxy", "Accessor", "b__", "d__", "DisplayClass"});   // The JVM and .NET
}

// The length of what the JVM adds to the name of a class that it has made: "0x00007f9068007a08/715521683", or the hash
// after a proxy's "$$".
size_t generated_length(std::string_view before, std::string_view text) {
  if (before.ends_with("$$") && run_length(text, kHexDigits) >= 6) return run_length(text, kHexDigits);
  if (before.find("Lambda") == kNone || !ends_with_any(before, {"+", "/", "."})) return 0;
  if (!text.starts_with("0x")) return before.ends_with('/') ? run_length(text, kDigits) : 0;
  return 2 + run_length(text.substr(2), kHexDigits);
}

// A bundler's "cd418f2a" or "BxK3_a9Q", or the number of a notebook's cell.
bool is_hash(std::string_view word) {
  if (run_length(word, kDigits) == word.size()) return !word.empty();
  const auto changes = [](char a, char b) { return is_digit(a) != is_digit(b) || (a >= 'a' && b < 'a'); };
  size_t count = 0;
  for (size_t i = 1; i < word.size(); ++i) count += changes(word[i - 1], word[i]) ? 1 : 0;
  const bool is_hex = run_length(word, kHexDigits) == word.size() && word.find_first_of(kDigits) != kNone;
  return word.size() >= 6 && (is_hex || (word.size() == 8 && count >= 3));
}

std::set<std::string> words_of(std::string_view name) {
  const std::string bare = without_arguments(name);
  std::set<std::string> words;
  std::string word;
  for (const char c : bare.substr(bare.find_last_of(".:/") + 1) + ' ') {
    if (!word.empty() && (!is_letter(c) || (c < 'a' && word.back() >= 'a'))) {
      words.insert(to_lower(word));
      word.clear();
    }
    if (is_letter(c)) word += c;
  }
  return words;
}

}  // namespace

NameParts split_name(std::string_view function) {
  NameParts parts{.hashed = take_rust_hash(function)};
  if (function.find_first_of(kDigits) == kNone) parts.family = std::exchange(function, {});
  while (!function.empty()) {
    const size_t digits = run_length(function, kDigits);
    size_t taken = generated_length(parts.family, function);
    if (taken != 0) {
      parts.hashed = parts.ordinals.empty();
    } else if (digits != 0 && is_ordinal(parts.family, function.substr(digits))) {
      parts.ordinals.push_back(parse_integer(function.substr(0, taken = digits)).value_or(0));
      parts.family += kBlank;
    } else {
      const size_t next = std::min(function.find_first_of("0123456789$", digits), function.size());
      parts.family += function.substr(0, taken = std::max<size_t>(next, 1));
    }
    function.remove_prefix(taken);
  }
  return parts;
}

std::string_view without_clone_marks(std::string_view function) {
  // How the JVM ran the frame: compiled, inlined, interpreted, or compiled in the first tier.
  if (ends_with_any(function, {"_[j]", "_[i]", "_[0]", "_[1]"})) function.remove_suffix(4);
  function = function.substr(0, function.find(" [clone "));
  while (true) {
    std::string_view rest = function.substr(0, function.find_last_not_of(kDigits) + 1);
    const bool numbered = rest.size() < function.size() && rest.ends_with('.');
    rest = numbered ? rest.substr(0, rest.size() - 1) : function;
    const bool is_clone = numbered && ends_with_any(rest, {".isra", ".constprop", ".part", ".lto_priv", ".llvm",
                                                           ".__uniq", ".specialized"});
    // In Go, "pkg.cold" is a function, but then no name is left that C could have.
    const size_t dot = rest.rfind('.');
    if (!is_clone && !(rest.ends_with(".cold") && rest.substr(0, dot).find('/') == kNone && rest != "main.cold"))
      return function;
    function = rest.substr(0, dot);
  }
}

std::string without_major_version(std::string_view name) {
  const size_t slash = name.find('/');
  if (slash == kNone || name.find('.') > slash) return std::string(name);
  const bool is_gopkg = name.starts_with("gopkg.in/");
  for (const std::string_view mark : {"/v", "%2ev", ".v"}) {
    const size_t at = is_gopkg == (mark != "/v") ? name.find(mark) : kNone;
    if (at == kNone) continue;
    const std::string_view number = name.substr(at + mark.size(), run_length(name.substr(at + mark.size()), kDigits));
    const std::string_view rest = name.substr(at + mark.size() + number.size());
    // Elsewhere the first has no mark, and "v1" is a package of an API.
    if (!number.empty() && (is_gopkg || number != "1") && (rest.empty() || rest[0] == '.' || rest[0] == '/'))
      return std::string(name.substr(0, at)).append(rest);
  }
  return std::string(name);
}

std::string without_made_up_parts(std::string_view function, bool is_minified) {
  const std::vector<std::string_view> parts = split(function, '.');
  std::string name;
  for (size_t i = 0; i < parts.size(); ++i) {
    std::string_view part = parts[i];
    const size_t end = part.find_last_not_of(kDigits);
    if (end != kNone && end > 0 && end + 1 < part.size() && part[end] == '$') part = part.substr(0, end);
    const bool is_made_up = part.starts_with("_proto") || (is_minified && part.size() <= kLongestMinifiedName);
    if (i + 1 == parts.size()) return name.append(part);
    if (!is_made_up) name.append(part).push_back('.');
  }
  return name;
}

bool is_javascript(std::string_view file) {
  return ends_with_any(file.substr(0, file.find('?')), {".js", ".mjs", ".cjs", ".ts", ".jsx", ".tsx"}) ||
         file.starts_with("node:");
}

bool is_script(std::string_view file) {
  if (file == "<autogenerated>") return false;  // Go's wrappers, unlike Python's <stdin> and <string>.
  return is_javascript(file) || ends_with_any(file, {".py", ".rb", ".jl", ".ipynb", ".php", ".lua", ">", "]"});
}

std::string file_family(std::string_view file) {
  file = file.substr(0, file.find('?'));
  size_t start = file.find_last_of("/\\") + 1;
  const std::string_view name = file.substr(start);
  // Every folder has these.
  if (start > 1 && (name.starts_with("index.") || name.starts_with("__init__.")))
    start = file.find_last_of("/\\", start - 2) + 1;
  std::string family;
  for (file.remove_prefix(start); !file.empty();) {
    const size_t length = std::min(file.find_first_of(".-@/[]<>"), file.size());
    const std::string_view word = file.substr(0, length);
    is_hash(word) ? family.push_back(kBlank) : void(family += word);
    family += file.substr(length, 1);
    file.remove_prefix(std::min(length + 1, file.size()));
  }
  return family;
}

double name_likeness(std::string_view a, std::string_view b) {
  const std::set<std::string> first = words_of(a);
  const std::set<std::string> second = words_of(b);
  const auto shared = std::count_if(first.begin(), first.end(), [&](const auto& w) { return second.contains(w); });
  return shared == 0 ? 0 : 2.0 * static_cast<double>(shared) / static_cast<double>(first.size() + second.size());
}

}  // namespace ingle

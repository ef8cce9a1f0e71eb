#include "analysis/package.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace ingle {
namespace {

constexpr size_t kNone = std::string_view::npos;

bool is_capital(std::string_view word) { return !word.empty() && word[0] >= 'A' && word[0] <= 'Z'; }

bool in_identifier(char c) { return is_letter(c) || is_digit(c) || c == '_' || static_cast<uint8_t>(c) > 127; }

std::string_view package_of_file(std::string_view file) {
  for (const std::string_view folder : {"node_modules/", "site-packages/", "dist-packages/", "/gems/"}) {
    const size_t found = file.rfind(folder);
    if (found == kNone) continue;
    file.remove_prefix(found + folder.size());
    return file.substr(0, file.find('/', file.starts_with('@') ? file.find('/') + 1 : 0));
  }
  return file;
}

// The word before the first "::", which passes over a return type and over Rust's "<impl Trait for".
std::string_view outermost_namespace(std::string_view name) {
  const size_t end = name.find("::");
  size_t begin = end;
  while (begin > 0 && in_identifier(name[begin - 1])) --begin;
  return begin < end ? name.substr(begin, end - begin) : name.substr(0, std::min(end, name.find('<')));
}

// "func2", "gowrap1" or "3".
bool is_go_closure(std::string_view word) {
  constexpr std::array<std::string_view, 4> kStems = {"", "func", "gowrap", "deferwrap"};
  const std::string_view stem = word.substr(0, word.find_last_not_of("0123456789") + 1);
  return stem.size() < word.size() && std::find(kStems.begin(), kStems.end(), stem) != kStems.end();
}

// `name` has a dot after its last slash, and no arguments.
std::string_view package_of_dotted(std::string_view name, bool is_go) {
  const size_t path_end = name.rfind('/') + 1;
  const std::vector<std::string_view> words = split(name.substr(path_end), '.');
  const auto up_to = [&](std::string_view word) {
    return name.substr(0, std::max<size_t>(word.data() - name.data(), 1) - 1);
  };
  if (is_go || is_go_closure(words.back())) return up_to(words[1]);
  // .NET: Name.Space.Class.Method
  if (path_end == 0 && is_capital(words[0])) return words.size() > 2 ? up_to(words[words.size() - 2]) : words[0];
  // Java's packages are in lower case, and its classes are not. A dot in the path is Go's domain name.
  const auto type = std::find_if(words.begin(), words.end() - 1, is_capital);
  return up_to(type != words.end() - 1 && name.find('.') >= path_end ? *type : words[1]);
}

}  // namespace

std::string_view package_of(std::string_view name, std::string_view file) {
  if (const size_t open = name.rfind(" ("); open != kNone && name.ends_with(')') && file.empty()) {
    const std::string_view place = name.substr(open + 2, name.size() - open - 3);  // "run (app.py:12)"
    if (place.find('.') != kNone) return package_of_file(place.substr(0, place.rfind(':')));
  }
  constexpr std::array<std::string_view, 8> kScripts = {".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".jl", ".c"};
  const bool by_file = std::any_of(kScripts.begin(), kScripts.end(), [&](auto end) { return file.ends_with(end); });
  if (by_file) return package_of_file(file);
  if (const size_t offset = name.find("+0x"); offset != kNone) return name.substr(0, offset);

  const bool is_go = file.ends_with(".go") || name.find(".(*") != kNone;
  if (!is_go && name.find("::") != kNone) return outermost_namespace(name);
  const std::string_view plain = name.substr(0, name.find_first_of("([< "));
  const bool dotted = plain.find('.', plain.rfind('/') + 1) != kNone;
  if (dotted) return package_of_dotted(plain, is_go);
  // Go's assembly has local symbols with no package, such as "indexbody" in src/internal/bytealg/index_amd64.s.
  const size_t folder = std::min(file.rfind("internal/bytealg/"), file.rfind("runtime/"));
  const bool is_go_assembly = file.ends_with(".s") && folder != kNone;
  return is_go_assembly ? file.substr(folder, file.rfind('/') - folder) : package_of_file(file);
}

}  // namespace ingle

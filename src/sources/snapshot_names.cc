#include "sources/snapshot_names.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "base/text.h"

namespace ingle {
namespace {

// A number in a name, or all the numbers of a time.
struct NameField {
  size_t begin = 0;
  size_t end = 0;
  std::optional<Nanos> time;
};

size_t end_of_digits(std::string_view text, size_t from) {
  return std::min(text.find_first_not_of("0123456789", from), text.size());
}

std::optional<NameField> unix_time_at(std::string_view path, size_t begin) {
  const size_t end = end_of_digits(path, begin);
  if (path[begin] != '1' || end - begin < 10 || end - begin > 19 || (end - begin - 10) % 3 != 0) return std::nullopt;
  const Result<Nanos> time = parse_time(
      fmt::format("{}.{}", path.substr(begin, 10), end - begin > 10 ? path.substr(begin + 10, end - begin - 10) : "0"),
      0);
  return time ? std::optional(NameField{begin, end, *time}) : std::nullopt;
}

// A date with the minute or the second, whose parts one character may divide.
std::optional<NameField> calendar_time_at(std::string_view path, size_t begin) {
  constexpr std::string_view kDividers = "-_T:. /hm";
  std::optional<NameField> found;
  std::string digits;
  for (size_t at = begin; at < path.size() && is_digit(path[at]) && digits.size() % 2 == 0 && digits.size() < 14;) {
    const size_t end = end_of_digits(path, at);
    digits += path.substr(at, end - at);
    if (digits.starts_with("20") && (digits.size() == 12 || digits.size() == 14)) {
      const std::string all = digits + "00";
      const auto part = [&](size_t from) { return all.substr(from, 2); };
      const Result<Nanos> time =
          parse_time(fmt::format("20{}-{}-{}T{}:{}:{}{}", part(2), part(4), part(6), part(8), part(10), part(12),
                                 path.substr(end).starts_with('Z') ? "Z" : ""),
                     0);
      if (time) found = NameField{begin, end, *time};
    }
    if (end == path.size() || kDividers.find(path[end]) == std::string_view::npos) break;
    at = end + 1;
  }
  return found;
}

std::vector<NameField> fields_of(std::string_view path) {
  std::vector<NameField> fields;
  for (size_t at = 0; at < path.size(); ++at) {
    if (!is_digit(path[at])) continue;
    std::optional<NameField> field = unix_time_at(path, at);
    if (!field) field = calendar_time_at(path, at);
    at = fields.emplace_back(field.value_or(NameField{at, end_of_digits(path, at)})).end;
  }
  return fields;
}

std::string_view without_extensions(std::string_view path) {
  for (const std::string_view extension :
       {".gz", ".zst", ".pb", ".pprof", ".prof", ".txt", ".folded", ".collapsed", ".json"}) {
    if (path.ends_with(extension)) path.remove_suffix(extension.size());
  }
  return path;
}

struct ParsedName {
  std::string_view text;
  std::vector<NameField> fields;

  std::string_view field(size_t index) const {
    return text.substr(fields[index].begin, fields[index].end - fields[index].begin);
  }

  std::string pattern(const std::vector<bool>& is_wild) const {
    std::string out;
    size_t done = 0;
    for (size_t i = 0; i < fields.size(); ++i) {
      if (!is_wild[i]) continue;
      out += fmt::format("{}*", text.substr(done, fields[i].begin - done));
      done = fields[i].end;
    }
    return out + std::string(text.substr(done));
  }

  bool names_a_process(size_t index) const {
    std::string before = to_lower(text.substr(0, fields[index].begin));
    before.erase(before.find_last_not_of("-_.=") + 1);
    const auto words = {"pod",    "node", "pid",     "instance", "host",  "replica",
                        "worker", "proc", "process", "server",   "jeprof"};
    return std::any_of(words.begin(), words.end(), [&](const char* word) { return before.ends_with(word); });
  }
};

// Of names that differ only in their numbers: the fields that vary, the likeliest counter first.
std::vector<size_t> likely_counters(const std::vector<const ParsedName*>& names) {
  const ParsedName& first = *names[0];
  std::set<std::tuple<bool, bool, bool, size_t, size_t>, std::greater<>> ranked;
  for (size_t i = 0; i < first.fields.size(); ++i) {
    std::set<std::string_view> values;
    for (const ParsedName* name : names) values.insert(name->field(i));
    const bool is_time = first.fields[i].time.has_value();
    const bool stands_alone = first.fields[i].begin == 0 || !is_letter(first.text[first.fields[i].begin - 1]);
    if (values.size() > 1) ranked.emplace(is_time, !first.names_a_process(i), stands_alone, values.size(), i);
  }
  std::vector<size_t> fields;
  fields.reserve(ranked.size());
  for (const auto& rank : ranked) fields.push_back(std::get<4>(rank));
  // A counter beside a time says the same again, and a process's number does not.
  const auto repeats_the_first = [&, counter = fields.empty() ? 0 : fields[0]](size_t field) {
    std::map<std::string_view, std::string_view> values;
    return std::all_of(names.begin(), names.end(), [&](const ParsedName* name) {
      return values.try_emplace(name->field(counter), name->field(field)).first->second == name->field(field);
    });
  };
  std::stable_partition(fields.begin(), fields.end(), repeats_the_first);
  return fields;
}

// As few fields as give some of the names the same pattern.
std::vector<bool> wild_fields(const std::vector<const ParsedName*>& names) {
  std::vector<bool> is_wild(names[0]->fields.size());
  for (const size_t field : likely_counters(names)) {
    is_wild[field] = true;
    std::set<std::string> patterns;
    for (const ParsedName* name : names) patterns.insert(name->pattern(is_wild));
    if (2 * patterns.size() <= names.size()) break;
  }
  return is_wild;
}

}  // namespace

std::optional<Nanos> time_in_name(std::string_view path) {
  std::optional<Nanos> last;
  for (const NameField& field : fields_of(path)) last = field.time ? field.time : last;
  return last;
}

std::vector<std::string> processes_in_names(std::span<const std::string> paths) {
  std::vector<ParsedName> names;
  for (const std::string& path : paths)
    names.push_back({without_extensions(path), fields_of(without_extensions(path))});
  std::map<std::pair<std::string, size_t>, std::vector<const ParsedName*>> shapes;
  for (const ParsedName& name : names)
    shapes[{name.pattern(std::vector(name.fields.size(), true)), name.fields.size()}].push_back(&name);

  std::vector<std::string> patterns(paths.size());
  for (const auto& [shape, alike] : shapes) {
    const std::vector<bool> is_wild = wild_fields(alike);
    for (const ParsedName* name : alike) patterns[name - names.data()] = name->pattern(is_wild);
  }
  if (2 * std::set(patterns.begin(), patterns.end()).size() <= paths.size()) return patterns;
  for (size_t i = 0; i < paths.size(); ++i) patterns[i] = paths[i].substr(0, paths[i].rfind('/') + 1) + "*";
  return patterns;
}

}  // namespace ingle

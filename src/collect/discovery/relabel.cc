#include "collect/discovery/relabel.h"

#include <md5.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <clocale>
#include <cwctype>
#include <optional>

#include "base/text.h"

namespace ingle {
namespace {

using Action = RelabelRule::Action;

// The whole text, then what each group caught.
using Captures = std::vector<std::string>;

std::optional<Captures> match(const RE2& regex, const std::string& text) {
  const int groups = regex.NumberOfCapturingGroups();
  Captures captures(groups + 1);
  captures[0] = text;
  std::vector<RE2::Arg> arguments(groups);
  std::vector<const RE2::Arg*> pointers(groups);
  for (int i = 0; i < groups; ++i) pointers[i] = &(arguments[i] = RE2::Arg(&captures[i + 1]));
  if (!RE2::FullMatchN(text, regex, pointers.data(), groups)) return {};
  return captures;
}

// Takes `name` or `{name}` off the front. As in Go, a bare name is as long as it can be: $1x means ${1x}.
std::optional<std::string_view> take_group_name(std::string_view& text) {
  const bool braced = text.starts_with('{');
  const std::string_view rest = text.substr(braced ? 1 : 0);
  size_t length = 0;
  while (length < rest.size() && (is_letter(rest[length]) || is_digit(rest[length]) || rest[length] == '_')) ++length;
  if (length == 0 || (braced && !rest.substr(length).starts_with('}'))) return {};
  text = rest.substr(length + (braced ? 1 : 0));
  return rest.substr(0, length);
}

// Empty if there is no such group. Go takes "01" for a name, not a number.
std::string_view group_text(const RE2& regex, const Captures& captures, std::string_view name) {
  const std::optional<int64_t> number = name.size() > 1 && name[0] == '0' ? std::nullopt : parse_integer(name);
  if (number) return static_cast<size_t>(*number) < captures.size() ? captures[*number] : std::string_view();
  const auto& named = regex.NamedCapturingGroups();
  const auto found = named.find(std::string(name));
  return found != named.end() ? captures[found->second] : std::string_view();
}

// Fills in $1, ${1}, $name and ${name}. $$ is a dollar sign, and so is one that no name follows.
std::string expand(std::string_view pattern, const RE2& regex, const Captures& captures) {
  std::string text;
  for (size_t dollar = pattern.find('$'); dollar != std::string_view::npos; dollar = pattern.find('$')) {
    text += pattern.substr(0, dollar);
    pattern.remove_prefix(dollar + 1);
    if (const auto name = take_group_name(pattern)) {
      text += group_text(regex, captures, *name);
    } else {
      text += '$';
      if (pattern.starts_with('$')) pattern.remove_prefix(1);
    }
  }
  return text.append(pattern);
}

// Of a well-formed UTF-8 character.
uint32_t code_of(std::string_view character) {
  uint32_t code = static_cast<uint8_t>(character[0]) & (character.size() == 1 ? 0x7F : 0x7F >> character.size());
  for (const char byte : character.substr(1)) code = code << 6 | (byte & 0x3F);
  return code;
}

// Beyond ASCII too, as Go does it, where the system has a UTF-8 locale.
std::string change_case(std::string_view text, wint_t (*change)(wint_t, locale_t)) {
  static const locale_t unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  static const locale_t locale = unicode != nullptr ? unicode : newlocale(LC_CTYPE_MASK, "C", nullptr);
  constexpr uint32_t kReplacementCharacter = 0xFFFD;
  std::string changed;
  while (!text.empty()) {
    const size_t length = utf8_length(text);
    append_utf8(changed, length == 0 ? kReplacementCharacter : change(code_of(text.substr(0, length)), locale));
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return changed;
}

// The last eight bytes of the MD5, most significant first. Shards agree with Prometheus's only while this does.
uint64_t shard_hash(std::string_view text) {
  MD5_CTX context;
  std::array<uint8_t, MD5_DIGEST_LENGTH> digest{};
  MD5Init(&context);
  MD5Update(&context, reinterpret_cast<const uint8_t*>(text.data()), text.size());
  MD5Final(digest.data(), &context);
  uint64_t hash = 0;
  for (size_t i = 8; i < digest.size(); ++i) hash = hash << 8 | digest[i];
  return hash;
}

void set_label(Labels& labels, const std::string& name, std::string value) {
  if (value.empty()) {
    labels.erase(name);
  } else if (!name.empty()) {
    labels[name] = std::move(value);
  }
}

std::string source_text(const RelabelRule& rule, const Labels& labels) {
  std::vector<std::string> values;
  values.reserve(rule.source_labels.size());
  for (const std::string& name : rule.source_labels) values.emplace_back(label_value(labels, name));
  return join(values, rule.separator);
}

void replace(const RelabelRule& rule, const std::string& source, Labels& labels) {
  const RE2& regex = *rule.regex;
  if (const auto captures = match(regex, source)) {
    set_label(labels, expand(rule.target_label, regex, *captures), expand(rule.replacement, regex, *captures));
  }
}

void map_names(const RelabelRule& rule, Labels& labels) {
  for (const auto& [name, value] : Labels(labels)) {
    const auto captures = match(*rule.regex, name);
    if (captures) set_label(labels, expand(rule.replacement, *rule.regex, *captures), value);
  }
}

bool apply_rule(const RelabelRule& rule, Labels& labels) {
  const std::string source = source_text(rule, labels);
  switch (rule.action) {
    case Action::kKeep:
    case Action::kDrop:
      return RE2::FullMatch(source, *rule.regex) == (rule.action == Action::kKeep);
    case Action::kKeepEqual:
    case Action::kDropEqual:
      return (source == label_value(labels, rule.target_label)) == (rule.action == Action::kKeepEqual);
    case Action::kReplace:
      replace(rule, source, labels);
      break;
    case Action::kHashMod:
      set_label(labels, rule.target_label, std::to_string(shard_hash(source) % rule.modulus));
      break;
    case Action::kLabelMap:
      map_names(rule, labels);
      break;
    case Action::kLabelDrop:
    case Action::kLabelKeep:
      std::erase_if(labels, [&](const auto& label) {
        return RE2::FullMatch(label.first, *rule.regex) == (rule.action == Action::kLabelDrop);
      });
      break;
    case Action::kLowercase:
    case Action::kUppercase:
      set_label(labels, rule.target_label,
                change_case(source, rule.action == Action::kLowercase ? towlower_l : towupper_l));
      break;
  }
  return true;
}

}  // namespace

bool relabel(const std::vector<RelabelRule>& rules, Labels& labels) {
  std::erase_if(labels, [](const auto& label) { return label.second.empty(); });
  return std::all_of(rules.begin(), rules.end(), [&](const RelabelRule& rule) { return apply_rule(rule, labels); });
}

}  // namespace ingle

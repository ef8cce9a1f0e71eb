#include "query/profile_type.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "base/text.h"

namespace ingle {
namespace {

std::array<std::string, 3> spellings(const ProfileType& type) {
  const auto& [name, unit, kind] = type.sample_type;
  return {name, fmt::format("{}:{}", type.profile_name, name), fmt::format("{}:{}:{}", type.profile_name, name, unit)};
}

std::vector<ProfileType> spelled(std::string_view spelling, std::span<const ProfileType> all) {
  std::vector<ProfileType> found;
  for (const ProfileType& type : all) {
    const auto names = spellings(type);
    if (std::find(names.begin(), names.end(), spelling) != names.end()) found.push_back(type);
  }
  return found;
}

std::string first_clear_spelling(const ProfileType& type, std::span<const ProfileType> all, size_t from) {
  const auto names = spellings(type);
  while (from + 1 < names.size() && spelled(names[from], all).size() > 1) ++from;
  return names[from];
}

const ProfileType& default_type(std::span<const ProfileType> all) {
  const auto cpu = std::find_if(all.begin(), all.end(), [](const auto& t) { return t.sample_type.name == "cpu"; });
  if (cpu != all.end()) return *cpu;
  return *std::find_if(all.rbegin(), all.rend(), [&](const auto& t) { return t.profile_name == all[0].profile_name; });
}

}  // namespace

std::optional<size_t> ProfileType::column_in(const Shape& shape) const {
  const auto found = std::find(shape.types.begin(), shape.types.end(), sample_type);
  if (shape.name != profile_name || found == shape.types.end()) return {};
  return found - shape.types.begin();
}

std::vector<ProfileType> profile_types(std::span<const Shape* const> shapes) {
  std::set<ProfileType> seen;
  std::vector<ProfileType> types;
  for (const Shape* shape : shapes) {
    for (const SampleType& type : shape->types) {
      if (seen.insert({shape->name, type}).second) types.push_back({shape->name, type});
    }
  }
  std::stable_sort(types.begin(), types.end(),
                   [](const auto& a, const auto& b) { return a.profile_name < b.profile_name; });
  return types;
}

std::string short_name(const ProfileType& type, std::span<const ProfileType> all) {
  return first_clear_spelling(type, all, 0);
}

std::string full_name(const ProfileType& type, std::span<const ProfileType> all) {
  return first_clear_spelling(type, all, 1);
}

Result<std::optional<ProfileType>> find_type(std::string_view spelling, std::span<const ProfileType> all) {
  if (spelling.empty() && !all.empty()) return default_type(all);
  const std::vector<ProfileType> found = spelled(spelling, all);
  if (found.empty()) return std::nullopt;
  if (found.size() == 1) return found[0];
  std::vector<std::string> choices;
  choices.reserve(found.size());
  for (const ProfileType& type : found) choices.push_back(printable(full_name(type, all)));
  return fail(Fault::kUsage,
              fmt::format("the type {} is ambiguous; say {}", in_quotes(spelling), join(choices, " or ")));
}

}  // namespace ingle

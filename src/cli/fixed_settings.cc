#include "cli/fixed_settings.h"

#include <algorithm>
#include <array>
#include <vector>

#include "base/files.h"
#include "base/limits.h"
#include "base/log.h"
#include "base/text.h"
#include "settings/settings.h"

namespace ingle {
namespace {

constexpr std::array<std::string_view, 8> kFixed = {
    "access.allow_hosts", "access.open",        "binaries.memory", "cluster", "limits",
    "server.listen",      "server.path_prefix", "storage"};

// The same for two settings that differ only in their layout, or in the order of their keys.
std::string spelling_of(const Setting& setting) {
  if (!setting.is_map() && !setting.is_list()) return setting.text();
  std::vector<std::string> parts;
  if (setting.is_map()) {
    for (const auto& [key, value] : setting.entries()) parts.push_back(key + '=' + spelling_of(value));
    std::sort(parts.begin(), parts.end());
  } else {
    for (const Setting& item : setting.items()) parts.push_back(spelling_of(item));
  }
  return join(parts, "\n");
}

// Empty if the file cannot be read, which the reload itself reports.
std::map<std::string, std::string> read_fixed(const std::string& path) {
  if (path == "-" || !file_size(path)) return {};
  const Result<std::string> yaml = read_file(path, Limits().max_body_bytes);
  if (!yaml) return {};
  const Result<Settings> settings = Settings::parse(*yaml, path);
  if (!settings) return {};
  std::map<std::string, std::string> spellings;
  for (const std::string_view name : kFixed) {
    Setting setting = settings->root();
    for (const std::string_view key : split(name, '.')) setting = setting[key];
    spellings.emplace(name, spelling_of(setting));
  }
  return spellings;
}

}  // namespace

FixedSettings::FixedSettings(std::string path) : path_(std::move(path)), at_start_(read_fixed(path_)) {}

void FixedSettings::warn_of_changes() const {
  std::vector<std::string> changed;
  for (const auto& [name, spelling] : read_fixed(path_)) {
    const auto before = at_start_.find(name);
    if (before != at_start_.end() && before->second != spelling) changed.push_back(name);
  }
  if (!changed.empty()) log_warning("it takes a restart to change " + join(changed, " and "));
}

}  // namespace ingle

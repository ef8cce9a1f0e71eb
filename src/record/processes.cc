#include "record/processes.h"

#include <dirent.h>
#include <fmt/core.h>
#include <unistd.h>

#include <memory>
#include <optional>

#include "base/files.h"
#include "base/limits.h"
#include "base/text.h"

namespace ingle::record {
namespace {

// The file is "PID (NAME) STATE PARENT ...", and the name may hold anything.
std::optional<ProcessFacts> facts_of(int64_t pid) {
  constexpr size_t kThreadCount = 17;
  const std::string text = read_file(fmt::format("/proc/{}/stat", pid), kMiB).value_or("");
  const size_t open = text.find('(');
  const size_t close = text.rfind(") ");
  if (open == std::string::npos || close == std::string::npos) return {};
  const std::vector<std::string_view> fields = split(std::string_view(text).substr(close + 2), ' ');
  // The main thread may end before the others.
  if (fields.size() <= kThreadCount || (fields[0] == "Z" && fields[kThreadCount] == "1")) return {};
  return ProcessFacts{static_cast<uint32_t>(parse_integer(fields[1]).value_or(0)),
                      text.substr(open + 1, close - open - 1)};
}

}  // namespace

Processes running_processes() {
  Processes processes;
  const auto close = [](DIR* folder) { closedir(folder); };
  const std::unique_ptr<DIR, decltype(close)> folder(opendir("/proc"), close);
  while (const dirent* entry = folder ? readdir(folder.get()) : nullptr) {
    const std::optional<int64_t> pid = parse_integer(entry->d_name);
    if (auto facts = pid ? facts_of(*pid) : std::nullopt) processes.emplace(*pid, std::move(*facts));
  }
  return processes;
}

std::vector<uint32_t> family_of(uint32_t root, const Processes& processes) {
  std::multimap<uint32_t, uint32_t> children;
  for (const auto& [pid, facts] : processes) {
    if (pid != root && pid != static_cast<uint32_t>(getpid())) children.emplace(facts.parent, pid);
  }
  std::vector<uint32_t> family = {root};
  for (size_t i = 0; i < family.size(); ++i) {
    for (auto [child, end] = children.equal_range(family[i]); child != end; ++child) family.push_back(child->second);
  }
  return family;
}

}  // namespace ingle::record

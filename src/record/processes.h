// The processes that exist now, from /proc.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace ingle::record {

struct ProcessFacts {
  uint32_t parent = 0;
  std::string name;
};

using Processes = std::map<uint32_t, ProcessFacts>;  // By pid. Those that have ended are left out.

Processes running_processes();

// `root` first. Without this process and its own descendants.
std::vector<uint32_t> family_of(uint32_t root, const Processes& processes);

}  // namespace ingle::record

// Names for the two kinds of code that have no binary to look in: the kernel's, and what a JIT has compiled.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "profile/profile.h"

namespace ingle::perf {

// Of a larger JIT map, only the end is read.
inline constexpr uint64_t kMaxJitMapBytes = uint64_t{256} << 20;

// It reads files of this machine, so it is for commands and never for what a server is sent. Not thread-safe.
class LocalNames {
 public:
  // `root` is put before every path.
  explicit LocalNames(std::string root = "") : root_(std::move(root)) {}

  // Names the frames of the kernel and its modules from /proc/kallsyms, where the running one has the same build id,
  // and those of a JIT from its /tmp/perf-PID.map.
  Profile apply(Profile profile);

 private:
  struct Symbol {
    uint64_t address = 0;
    std::string name;
  };
  using Symbols = std::vector<Symbol>;  // By address.

  // Some of the running kernel's symbols, and the address that offsets count from.
  struct KernelPart {
    const Symbols* symbols = nullptr;
    uint64_t base = 0;
  };

  KernelPart find_kernel_part(std::string_view file, std::string_view build_id);
  const Symbols& kernel_symbols(const std::string& module);
  static std::string_view name_at(const KernelPart& part, uint64_t offset);

  std::string root_;
  std::optional<std::map<std::string, Symbols>> by_module_;  // The kernel itself has the empty name.
};

}  // namespace ingle::perf

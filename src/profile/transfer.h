// A profile between two ingle processes, whole and exact. pprof would round its fractions, forget which types are
// gauges, and spell out each stack. Spools hold it, so it is a stored format: docs/architecture/storage.md.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/limits.h"
#include "profile/summary.h"

namespace ingle {

struct Transfer {
  Profile profile;
  // These two are of a stored selection: the summary of the default type, and the totals of all its types.
  std::optional<Summary> summary;
  std::vector<TypeTotal> types;
};

bool is_transfer(std::string_view bytes);

// Nodes that no sample uses are left out, and with no summary so are the comments.
std::string write_transfer(const Profile& profile, const Summary* summary = nullptr,
                           const std::vector<TypeTotal>& types = {});

Result<Transfer> read_transfer(std::string_view bytes, const Limits& limits);

}  // namespace ingle

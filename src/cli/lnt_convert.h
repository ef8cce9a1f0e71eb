// Samples and their binaries, as an LNT profile in version 2. Warnings are printed.
#pragma once

#include <string>
#include <string_view>

#include "native/local_binaries.h"

namespace ingle {

inline constexpr std::string_view kLntFormat = "lnt";
inline constexpr std::string_view kLntExtension = ".lntprof";

Result<std::string> write_lnt(const Profile& profile, const native::MappedBinaries& binaries);
Result<std::string> write_lnt(const Profile& profile, native::LocalBinaries& binaries);

// Of a file in any format that has addresses, with the binaries that this machine has.
Result<std::string> convert_to_lnt(std::string_view bytes);

}  // namespace ingle

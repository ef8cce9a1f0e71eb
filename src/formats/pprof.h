// pprof's protobuf format to and from the model.
#pragma once

#include <string>
#include <string_view>

#include "base/limits.h"
#include "base/result.h"
#include "profile/profile.h"

namespace ingle {

// True for whatever starts as pprof does, even if it breaks later.
bool looks_like_pprof(std::string_view bytes);

// Reads uncompressed pprof.
Result<Profile> read_pprof(std::string_view bytes, const Limits& limits);

// Writes uncompressed pprof. Fractions are rounded so that each column keeps its total.
std::string write_pprof(const Profile& profile);

}  // namespace ingle

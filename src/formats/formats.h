// The table of the formats that Ingle reads. Help texts, error messages and fuzz targets are made from it.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/input.h"
#include "base/limits.h"
#include "base/result.h"
#include "profile/profile.h"

namespace ingle {

struct Format {
  std::string_view name;
  // Given Input::start(). True for whatever starts as this format does, even if it breaks later.
  bool (*looks_like)(std::string_view start);
  Result<Profile> (*read)(Input& input, const Limits& limits);
  // Its frames are only text, which is kept as it is spelt, mangled or not.
  bool keeps_spelling = false;
  // The file does not say what it counts, so an upload may state the type and the unit.
  bool bare_counts = false;
  // It is pprof's protobuf, which can be added up or stored without building its tree.
  bool has_digests = false;
  // Only read_own_profile() takes it. This is what the others say instead.
  std::string_view refusal = {};
};

// In the order in which they are tried: those with the surest signs come first.
std::span<const Format> all_formats();

// Their names, with commas between.
std::string format_names();

// A failure says what the file looks like instead, and what to do.
Result<const Format*> detect_format(const Input& input);

// Reads a file in any format, compressed or not.
Result<Profile> read_profile(Input& input, const Limits& limits);
Result<Profile> read_profile(std::string_view bytes, const Limits& limits);

// For what the user names on the command line. It also takes the formats that no server should be sent.
Result<Profile> read_own_profile(Input& input, const Limits& limits);

}  // namespace ingle

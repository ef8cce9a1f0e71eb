// The table of file formats. Help texts and error messages are made from it.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/limits.h"
#include "base/result.h"
#include "profile/profile.h"

namespace ingle {

struct Format {
  std::string_view name;
  std::string_view content_type;
  // File names that end in one of these ask for this format as output. Input is always found by its content.
  std::span<const std::string_view> extensions;
  bool gzipped;  // By custom, and so by default.

  // All three work on uncompressed bytes.
  bool (*looks_like)(std::string_view bytes);
  Result<Profile> (*read)(std::string_view bytes, const Limits& limits);
  std::string (*write)(const Profile& profile);
};

std::span<const Format> all_formats();

// Their names, with commas between.
std::string format_names();

Result<const Format*> format_named(std::string_view name);

// The format that the name of an output file asks for, or null.
const Format* format_for_path(std::string_view path);

// Reads a file in any format, gzipped or not.
Result<Profile> read_profile(std::string_view bytes, const Limits& limits);

std::string write_profile(const Profile& profile, const Format& format, bool gzipped);

}  // namespace ingle

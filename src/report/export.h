// The table of the formats that Ingle writes. `convert` and /api/v1/export share it.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/result.h"
#include "profile/profile.h"

namespace ingle {

struct ExportFormat {
  std::string_view name;
  std::string_view content_type;
  std::span<const std::string_view> extensions;  // A file name that ends in one of these asks for this format.
  bool gzipped;                                  // By custom, and so by default.
  // Uncompressed. A format that holds one sample type takes the profile's default.
  std::string (*write)(const Profile& profile);
};

// Their names, with commas between.
std::string export_format_names();

Result<const ExportFormat*> export_format_named(std::string_view name);

// The format that the name of an output file asks for, or null.
const ExportFormat* export_format_for_path(std::string_view path);

std::string export_profile(const Profile& profile, const ExportFormat& format, bool gzipped);

}  // namespace ingle

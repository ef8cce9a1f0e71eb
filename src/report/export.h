// The table of the formats that Ingle writes. `convert` and /api/v1/export share it.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "profile/profile.h"
#include "report/export_options.h"

namespace ingle {

struct ExportFormat {
  std::string_view name;
  std::string_view content_type;
  std::span<const std::string_view> extensions;  // A file name that ends in one of these asks for this format.
  bool gzipped;                                  // By custom, and so by default.
  bool one_type;                                 // It holds only the profile's default sample type.
  // Uncompressed. `shown` is the column of the default type.
  std::string (*write)(const Profile& profile, const Column& shown, const ExportOptions& options);
  // What people should know of the way in which it holds this column, or nothing. May be null.
  std::string (*caveat)(const Column& column) = nullptr;
  bool has_labels = false;  // Those of samples.
};

// Their names, with commas between.
std::string export_format_names();

Result<const ExportFormat*> export_format_named(std::string_view name);

// The format that the name of an output file asks for, or null.
const ExportFormat* export_format_for_path(std::string_view path);

// By the format's custom, unless the name of the file ends in .gz or .pb.
bool is_gzipped_at(std::string_view path, const ExportFormat& format);

std::string export_profile(const Profile& profile, const ExportFormat& format, bool gzipped,
                           const ExportOptions& options = {});

// Where the format cannot hold the values as they are, and what is done about it.
std::vector<std::string> export_warnings(const Profile& profile, const ExportFormat& format);

}  // namespace ingle

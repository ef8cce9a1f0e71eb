#pragma once

#include <string>

#include "profile/profile.h"
#include "report/export_options.h"

namespace ingle {

// The server's page in one file, with the whole profile inside it. It opens on the type of `shown`.
std::string export_html(const Profile& profile, const Column& shown, const ExportOptions& options);

// The same page, with other data in the element that has that id.
std::string page_with_data(std::string_view id, std::string_view json);

}  // namespace ingle

// A whole profile, from which the page computes its views. web/src/file/whole-profile.ts describes the data.
#pragma once

#include <string>
#include <string_view>

#include "profile/profile.h"
#include "report/export_options.h"

namespace ingle {

// `shown` is the column that the page opens on.
std::string viewer_json(const Profile& profile, const Column& shown, const ExportOptions& options);

// The same JSON with no `<` in it, so that nothing in it can end an element or open a comment.
std::string for_script_element(std::string_view json);

}  // namespace ingle

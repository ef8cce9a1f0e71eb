// A whole profile, from which the page computes its views. web/src/file/whole-profile.ts describes the data.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "profile/profile.h"
#include "report/export_options.h"

namespace ingle {

// The files that a profile is the sum of, if they are all LNT's and the page can ask for their instructions.
struct LntNames {
  std::vector<std::string> files;
  std::string counter;  // The one that the user asked for, if any.
};

// `shown` is the column that the page opens on.
std::string viewer_json(const Profile& profile, const Column& shown, const ExportOptions& options,
                        const LntNames& lnt = {});

// The same JSON with no `<` in it, so that nothing in it can end an element or open a comment.
std::string for_script_element(std::string_view json);

}  // namespace ingle

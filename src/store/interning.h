// Turns a profile into a vector over the trees of its service.
#pragma once

#include <string>

#include "store/logged_tree.h"
#include "store/series.h"
#include "store/upload.h"

namespace ingle {

Shape shape_of(const std::string& name, const Profile& profile);

struct EncodedProfile {
  std::string totals;
  std::string vector;
};

// Adds the stacks that the trees lack. A scrape of metrics gets no vector.
EncodedProfile encode_upload(const Upload& upload, LoggedTree& lines, LoggedTree& functions);

}  // namespace ingle

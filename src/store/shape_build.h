// The build id of the binary that a series' profiles were taken from. Frames with symbols do not keep theirs.
//
// It is kept among the names of a shape's sample labels, behind a prefix that no label has, so that each build has
// series of its own while its processes keep their labels.
#pragma once

#include <string_view>

#include "store/series.h"
#include "store/upload.h"

namespace ingle {

// Nothing is added if the upload names no main binary, or that has no build id.
Shape with_build_id(Shape shape, const Upload& upload);

// Empty if it has none.
std::string_view build_id_of(const Shape& shape);

// Whether that entry of Shape::sample_keys is a build id, and so no label's name.
bool is_build_id_key(std::string_view key);

}  // namespace ingle

// Brings an agent's labels to our spellings and within the limits, so that no label costs a profile.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>

#include "base/limits.h"
#include "store/upload.h"

namespace ingle {

// By reason, one example of what was mended.
using Repairs = std::map<std::string_view, std::string>;

// Afterwards the series passes check_labels(). Ids of spans and traces are on the samples only, in hexadecimal.
void make_labels_usual(Upload& upload, const Limits& limits, Repairs& repairs);

// Mends the text that names the profile and its types, and reports bad text in its frames, which are kept as they are.
void mend_names(Upload& upload, Repairs& repairs);

// For the text of frames that mend_names() cannot see.
void report_bad_utf8(std::span<const std::string_view> texts, Repairs& repairs);

}  // namespace ingle

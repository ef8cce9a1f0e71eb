#pragma once

#include "base/limits.h"
#include "server/http/message.h"
#include "store/store.h"
#include "symbols/source_library.h"

namespace ingle {

// /api/v1/diff, /api/v1/diff/flamegraph and /api/v1/diff/lines, each by GET and, with files, by POST.
void add_diff_routes(Routes& routes, Store& store, SourceLibrary& library, const Limits& limits);

}  // namespace ingle

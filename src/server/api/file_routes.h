// Profiles as files, in and out.
#pragma once

#include <functional>

#include "base/deadline.h"
#include "base/limits.h"
#include "report/export.h"
#include "server/http/message.h"
#include "server/http/multipart.h"

namespace ingle {

// Gives a profile's bare frames their names, from the binaries of that tenant.
using NameFrames = std::function<Result<Profile>(std::string_view tenant, Profile, Deadline)>;

// POST /api/v1/convert
void add_convert_route(Routes& routes, const Limits& limits, const NameFrames& name_frames = {});

// For messages and titles.
std::string name_of(const FormPart& file);

// From `format`, which is pprof if it is absent.
Result<const ExportFormat*> format_of(const Request& request);

// A file for the browser to save.
Response download(const Profile& profile, const ExportFormat& format, const ExportOptions& options);

// Applies `query` and the filters to a profile that is not stored, and gives its column for `type`.
Result<const Column*> narrow_as_asked(const Request& request, Profile& profile);

// What `format`, `type`, `query`, `title` and the filters make of a profile that is not stored.
Result<Response> converted(const Request& request, Profile profile, ExportOptions options);

}  // namespace ingle

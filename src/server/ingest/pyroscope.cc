#include "server/ingest/pyroscope.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/hash.h"
#include "base/json_writer.h"
#include "base/text.h"
#include "formats/formats.h"
#include "formats/pprof_lazy.h"
#include "server/http/multipart.h"
#include "server/ingest/sample_type_config.h"
#include "server/ingest/upload_rules.h"

namespace ingle {
namespace {

Failure bad_name(std::string_view name, std::string_view cause) {
  return fail(Fault::kUsage,
              fmt::format("the name {} {}; write it as shop{{node=n1,version=v2}}", in_quotes(name), cause));
}

struct Name {
  SeriesKey series;
  const CountType* count_type = nullptr;
};

// Takes a type such as ".cpu" off the end of `app`. Any other dot is part of the name.
const CountType* take_count_type(std::string_view& app) {
  const size_t dot = app.rfind('.');
  if (dot == std::string_view::npos) return *count_type_named("cpu");
  const Result<const CountType*> named = count_type_named(app.substr(dot + 1));
  if (named) app = app.substr(0, dot);
  return named ? *named : *count_type_named("cpu");
}

// "app" or "app{key=value,...}". Nothing is quoted or escaped, and the last repeat of a key wins.
Result<Name> parse_name(std::string_view text) {
  text = trim(text);
  if (text.empty())
    return fail(Fault::kUsage, "the parameter name is missing; give the service, as in /ingest?name=shop");
  const size_t brace = std::min(text.find('{'), text.size());
  if (brace < text.size() && !text.ends_with('}')) return bad_name(text, "does not end in }");

  SeriesKey key;
  for (const std::string_view pair :
       split(text.substr(std::min(brace + 1, text.size()), text.size() - brace - 2), ',')) {
    if (trim(pair).empty()) continue;
    const size_t equals = pair.find('=');
    if (equals == std::string_view::npos) return bad_name(text, "has a label with no =");
    key.labels[std::string(trim(pair.substr(0, equals)))] = trim(pair.substr(equals + 1));
  }
  key.name = label_value(key.labels, "__name__");
  // The Go agent's session id is all that tells two processes with the same labels apart.
  std::erase_if(key.labels, [](const auto& label) {
    return label.second.empty() || (label.first.starts_with("__") && label.first != "__session_id__");
  });
  std::string_view app = trim(text.substr(0, brace));
  const CountType* count_type = take_count_type(app);
  key.labels.emplace(kServiceLabel, app);
  if (label_value(key.labels, kServiceLabel).empty()) return bad_name(text, "names no service");
  return Name{std::move(key), count_type};
}

// Agents send Unix time in several units, which only the number of digits tells apart.
Result<std::optional<Nanos>> time_parameter(const Request& request, std::string_view name, Nanos now) {
  std::string text(trim(request.parameter(name)));
  if (text.empty()) return std::nullopt;
  if (std::all_of(text.begin(), text.end(), is_digit)) {
    if (text.size() == 13 || text.size() == 16 || text.size() == 19) text.insert(10, ".");
    if (text.size() == 8) {
      const auto date =
          parse_time(fmt::format("{}-{}-{}T00:00Z", text.substr(0, 4), text.substr(4, 2), text.substr(6)), now);
      if (date) return *date;
    }
  }
  INGLE_ASSIGN(const Nanos time, in_context(name, parse_time(text, now)));
  return time;
}

struct Body {
  std::string_view profile;
  std::string_view sample_type_config;
};

Result<Body> split_body(const Request& request) {
  if (!is_multipart(request.header("content-type"))) return Body{request.body};
  INGLE_ASSIGN(FormParts parts, parse_multipart(request.header("content-type"), request.body));
  if (!parts.contains("profile")) return fail(Fault::kBadInput, "the multipart body has no part named profile");
  if (!parts["prev_profile"].empty()) {
    return fail(Fault::kBadInput, "prev_profile is not supported; send deltas, as current agents do");
  }
  return Body{parts["profile"], parts["sample_type_config"]};
}

Result<std::string> name_profile(const Profile& profile, std::string_view sample_type_config) {
  INGLE_ASSIGN(const DisplayNames display_names, parse_sample_type_config(sample_type_config));
  std::vector<std::string> names;
  for (const Column& column : profile.columns) {
    const auto shown = display_names.find(column.type.name);
    if (shown != display_names.end()) names.push_back(shown->second);
    names.push_back(column.type.name);
  }
  return profile_name_for(names);
}

// `content` is the whole of `sent`. Also names the profile, if the request has not.
Result<LazyProfile> read_content(std::shared_ptr<Input> sent, std::string_view content, const Limits& limits,
                                 Name& name, double sample_rate, std::string_view sample_type_config) {
  INGLE_ASSIGN(Input input, Input::of_bytes(content, limits));
  INGLE_ASSIGN(const Format* format, detect_format(input));
  if (!format->has_digests) {
    INGLE_ASSIGN(Profile profile, read_upload(input, limits, *name.count_type, sample_rate, name.series.name));
    return LazyProfile{std::move(profile)};
  }
  INGLE_ASSIGN(LazyProfile read, in_context("as pprof", read_pprof_lazily(std::move(sent), limits)));
  if (name.series.name.empty()) {
    INGLE_ASSIGN(name.series.name, name_profile(read.profile, sample_type_config));
  }
  return read;
}

}  // namespace

Result<Upload> read_ingest_request(const Request& request, const Limits& limits, Nanos now, TimeRange accepted_starts) {
  INGLE_ASSIGN(Name name, parse_name(request.parameter("name")));
  SeriesKey& series = name.series;
  INGLE_ASSIGN(const double sample_rate, in_context("sampleRate", parse_sample_rate(request.parameter("sampleRate"))));
  INGLE_TRY(check_labels(series.labels, limits));
  INGLE_ASSIGN(const auto requests, in_context("requests", parse_requests(request.parameter("requests"))));
  StatedTimes stated;
  INGLE_ASSIGN(stated.from, time_parameter(request, "from", now));
  INGLE_ASSIGN(stated.until, time_parameter(request, "until", now));
  INGLE_ASSIGN(const Body body, split_body(request));

  // The hash is of the expanded bytes, since gzip may stamp the time of each try.
  INGLE_ASSIGN(Input input, Input::of_bytes(body.profile, limits));
  const auto sent = std::make_shared<Input>(std::move(input));
  INGLE_ASSIGN(const std::string_view content, sent->whole());
  INGLE_ASSIGN(LazyProfile read, read_content(sent, content, limits, name, sample_rate, body.sample_type_config));
  INGLE_TRY(check_profile_name(series.name));
  Profile& profile = read.profile;
  // Only pprof's own time wins over the request's.
  if (!read.stacks && is_real_time(stated.from.value_or(0))) profile.metadata.time = 0;
  Timing timing = upload_timing(profile, stated, now);
  if (!accepted_starts.holds(timing.start) && stated.from && accepted_starts.holds(*stated.from)) {
    profile.warnings.push_back(
        fmt::format("the profile's own time, {}, is not kept, so it is stored at from", format_time(timing.start)));
    timing.start = *stated.from;
  }
  if (timing.start < accepted_starts.from && !stated.from) {
    return fail(
        Fault::kBadInput,
        fmt::format(
            "the profile is from {}, which is before the retention period; give from=now to store it all the same",
            format_time(timing.start)));
  }
  return Upload{.series = std::move(series),
                .timing = timing,
                .body_hash = fingerprint(content),
                .requests = requests,
                .profile = std::move(profile),
                .stacks = std::move(read.stacks)};
}

void add_pyroscope_routes(Routes& routes, Intake& intake, const Clock& clock) {
  const auto ingest = [&intake, &clock](const Request& request) -> Result<Response> {
    INGLE_ASSIGN(const Upload upload,
                 read_ingest_request(request, intake.limits(), clock.now(), intake.accepted_starts()));
    INGLE_TRY(intake.add("ingest", upload));
    // The Go agent takes nothing but 200 for success.
    if (upload.profile.warnings.empty()) return Response();
    return json_response(json_object([&](JsonWriter& json) { json.key("warnings").array(upload.profile.warnings); }));
  };
  for (const char* path : {"/ingest", "/pyroscope/ingest"}) {
    routes.push_back({"POST", path, Scope::kSubmit, Lane::kUpload, ingest, ErrorStyle::kFlat});
  }
}

}  // namespace ingle

#include "server/ingest/pyroscope.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/gzip.h"
#include "base/hash.h"
#include "base/json_writer.h"
#include "base/text.h"
#include "formats/formats.h"
#include "server/http/multipart.h"
#include "server/ingest/agent_pprof.h"
#include "server/ingest/application_name.h"
#include "server/ingest/java_agent.h"
#include "server/ingest/sample_type_config.h"
#include "server/ingest/stack_counts.h"
#include "store/usual_types.h"

namespace ingle {
namespace {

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

// Speedscope's files name only units, so the end of the application's name says what they measure.
void name_speedscope_types(Upload& upload, const CountType& type, double sample_rate) {
  Profile& profile = upload.profile;
  if (profile.columns.size() == 1 && profile.columns[0].type.name == "samples") {
    profile = with_count_type(std::move(profile), type, sample_rate);
    if (upload.series.name.empty()) upload.series.name = type.profile_name;
    return;
  }
  for (Column& column : profile.columns) {
    std::string& name = column.type.name;
    if (name == "time") name = type.sampled_time ? type.type : "wall";
    if (name == "bytes") name = type.unit == "bytes" ? type.type : "alloc_space";
  }
}

class IngestReader {
 public:
  IngestReader(const Request& request, Delivery& delivery)
      : request_(request), delivery_(delivery), limits_(delivery.limits()), format_(request.parameter("format")) {}

  Status read() && {
    INGLE_TRY(read_parameters());
    const std::string_view content_type = request_.header("content-type");
    if (content_type == "binary/octet-stream+trie") format_ = "trie";
    if (content_type == "binary/octet-stream+tree") format_ = "tree";
    if (!is_multipart(content_type)) return read_profile_part(request_.body);

    INGLE_ASSIGN(parts_, parse_multipart(content_type, request_.body));
    if (parts_.contains("jfr")) format_ = "jfr";
    const auto part = parts_.find(parts_.contains("jfr") ? "jfr" : "profile");
    if (part == parts_.end()) return fail(Fault::kBadInput, "the multipart body has no part named profile or jfr");
    return read_profile_part(part->second);
  }

 private:
  Status read_parameters() {
    if (trim(request_.parameter("name")).empty()) {
      return fail(Fault::kUsage, "the parameter name is missing; give the service, as in /ingest?name=shop");
    }
    ApplicationName name = parse_application_name(request_.parameter("name"));
    delivery_.set_service(label_value(name.series.labels, kServiceLabel));
    for (std::string& fault : name.faults) delivery_.repair("bad_label", std::move(fault));
    upload_.series = std::move(name.series);
    count_type_ = name.count_type;
    INGLE_ASSIGN(sample_rate_, in_context("sampleRate", parse_sample_rate(request_.parameter("sampleRate"))));
    INGLE_ASSIGN(upload_.requests, in_context("requests", parse_requests(request_.parameter("requests"))));
    INGLE_ASSIGN(stated_.from, read_time("from"));
    INGLE_ASSIGN(stated_.until, read_time("until"));
    return {};
  }

  // A person can mend the URL and send it again. An agent will not.
  Result<std::optional<Nanos>> read_time(std::string_view name) {
    Result<std::optional<Nanos>> time = time_parameter(request_, name, delivery_.now());
    if (time || !is_agent_) return time;
    delivery_.repair("bad_time", time.error().message + "; it is passed over");
    return std::nullopt;
  }

  Nanos sample_period() const { return std::llround(kSecond / sample_rate_); }

  Status read_profile_part(std::string_view bytes) {
    if (bytes.empty() && is_agent_) return {};  // It had nothing to report.
    if (format_ == "jfr") {
      return add_jfr(delivery_, std::move(upload_), {bytes, parts_["labels"]}, stated_, sample_period());
    }
    if (format_ == "trie" || format_ == "tree") {
      Gzip gzip;
      INGLE_ASSIGN(const std::string_view nodes, gzip.expand(bytes, limits_.max_profile_bytes));
      return add_counts(nodes, format_ == "trie" ? CountForm::kTrie : CountForm::kTree);
    }
    INGLE_ASSIGN(Input opened, Input::of_bytes(bytes, limits_));
    const auto sent = std::make_shared<Input>(std::move(opened));
    INGLE_ASSIGN(const std::string_view content, sent->whole());
    if (format_ == "lines") return add_counts(content, CountForm::kLines);

    INGLE_ASSIGN(Input input, Input::of_bytes(content, limits_));
    const Result<const Format*> format = detect_format(input);
    if (format && (*format)->has_digests) return add_pprof(sent, content);
    // A line such as "main 9007199254740993" passes for the output of perf, unless the sender is believed.
    const bool is_plain_counts = format && ((*format)->bare_counts ? spells_places(spy_name_) : format_ == "folded");
    if (is_plain_counts && add_counts(content, CountForm::kFolded)) return {};
    Result<Profile> file = read_upload(input, limits_, *count_type_, sample_rate_, file_name_);
    // Frames such as "worker 2" can pass for a second count, or for no stack at all, unless the sender is believed.
    const bool is_doubtful = file ? (*format)->bare_counts && file->columns.size() > 1 : !content.empty();
    if (is_doubtful && (format_ == "folded" || is_agent_) && add_counts(content, CountForm::kFolded)) return {};
    INGLE_ASSIGN(upload_.profile, std::move(file));
    add_file(content, (*format)->name);
    return {};
  }

  Status add_counts(std::string_view content, CountForm form) {
    INGLE_ASSIGN(Profile counts,
                 in_context(fmt::format("as {}", format_), read_stack_counts(content, form, spy_name_, limits_)));
    upload_.profile = with_count_type(std::move(counts), *count_type_, sample_rate_);
    file_name_ = count_type_->profile_name;
    add_file(content, format_);
    return {};
  }

  void add_file(std::string_view content, std::string_view format) {
    upload_.body_hash = fingerprint(content);
    // Only pprof's own time wins over the request's.
    if (is_real_time(stated_.from.value_or(0))) upload_.profile.metadata.time = 0;
    if (format == "speedscope" && format_ == format) {
      name_speedscope_types(upload_, *count_type_, sample_rate_);
      return delivery_.add(std::move(upload_), stated_);
    }
    if (upload_.series.name.empty()) upload_.series.name = file_name_;
    delivery_.add_file(std::move(upload_), stated_);
  }

  Status add_pprof(const std::shared_ptr<Input>& sent, std::string_view content) {
    const SampleTypeConfig config = read_config();
    if (const std::string_view earlier = parts_["prev_profile"]; !earlier.empty()) {
      upload_.body_hash = fingerprint(content);
      INGLE_ASSIGN(upload_.profile, read_pprof_growth(earlier, content, config.cumulative, limits_));
    } else {
      INGLE_TRY(read_agent_pprof(sent, content, delivery_, upload_));
    }
    Profile& profile = upload_.profile;
    for (Column& column : profile.columns) {
      if (config.gauges.contains(column.type.name)) column.type.kind = Kind::kGauge;
    }
    const std::string shown = profile_name_for(config.display_names);
    if (upload_.series.name.empty() && is_usual_profile_name(shown)) upload_.series.name = shown;
    // Old agents for Rust, Python and Ruby only count their samples.
    const bool only_counts = profile.columns.size() == 1 && profile.columns[0].type.name == "samples";
    if (only_counts && is_agent_ && count_type_->sampled_time && profile.metadata.period.type.empty()) {
      profile.metadata.period = {std::string(count_type_->type), "nanoseconds", sample_period()};
    }
    delivery_.add(std::move(upload_), stated_);
    return {};
  }

  SampleTypeConfig read_config() {
    Result<SampleTypeConfig> config = parse_sample_type_config(parts_["sample_type_config"]);
    if (!config) delivery_.repair("bad_config", config.error().message + "; it is passed over");
    SampleTypeConfig read = config ? std::move(*config) : SampleTypeConfig();
    if (read.cumulative.empty()) read.cumulative = {"alloc_objects", "alloc_space", "contentions", "delay"};
    return read;
  }

  const Request& request_;
  Delivery& delivery_;
  const Limits& limits_;
  std::string_view format_;  // As the request names it. Most formats are found by their content.
  std::string_view spy_name_ = request_.parameter("spyName");
  bool is_agent_ = !spy_name_.empty() || is_multipart(request_.header("content-type"));
  FormParts parts_;
  Upload upload_;
  std::string file_name_;  // The kind of profile that a file's types suggest.
  const CountType* count_type_ = nullptr;
  double sample_rate_ = kUsualSampleRate;
  StatedTimes stated_;
};

Result<Response> ingest(const Request& request, Delivery& delivery) {
  INGLE_TRY(read_ingest_request(request, delivery));
  INGLE_TRY(delivery.finish());
  // The Go agent takes nothing but 200 for success.
  if (delivery.repairs().empty()) return Response();
  return json_response(json_object([&](JsonWriter& json) { json.key("warnings").array(delivery.repairs()); }));
}

}  // namespace

Status read_ingest_request(const Request& request, Delivery& delivery) {
  return IngestReader(request, delivery).read();
}

void add_pyroscope_routes(Routes& routes, Intake& intake) {
  for (const char* path : {"/ingest", "/pyroscope/ingest"}) {
    routes.push_back(delivery_route(intake, path, "ingest", ErrorStyle::kFlat, ingest));
  }
}

}  // namespace ingle

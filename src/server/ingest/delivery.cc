#include "server/ingest/delivery.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "base/work_memory.h"
#include "cluster/bulletin.h"
#include "formats/pprof_lazy.h"
#include "profile/tenant.h"
#include "server/ingest/allowance.h"
#include "server/ingest/application_name.h"
#include "server/ingest/usual_labels.h"
#include "store/usual_types.h"

namespace ingle {
namespace {

// Profiles share a commit until they take about this much memory.
constexpr size_t kBytesPerCommit = 8 * kMiB;

// A request may hold any number of profiles, and its answer need not tell of them all.
constexpr size_t kMaxListedRepairs = 100;

size_t rough_bytes(const Upload& upload) {
  const Profile& profile = upload.profile;
  return 4096 + pprof_source(upload.stacks.get()).bytes + 16 * size_t{profile.tree.size().nodes} +
         8 * profile.samples.size() * (profile.columns.size() + 1);
}

bool may_pass(const Error& error) { return error.fault == Fault::kUnavailable || error.fault == Fault::kInternal; }

void report_negatives(const Profile& profile, Repairs& repairs) {
  const auto count = [](const auto& values) {
    return std::count_if(values.begin(), values.end(), [](auto value) { return value < 0; });
  };
  for (const Column& column : profile.columns) {
    const auto negatives = std::visit(count, column.values);
    if (negatives == 0) continue;
    repairs.emplace("negative_values", fmt::format("{} of the values of {} are negative; they count in totals",
                                                   negatives, in_quotes(column.type.name)));
  }
}

// Connect has no status of its own for a body that is too large or too slow.
std::string_view early_reason(int status, std::string_view message) {
  if (status == 401) return Ledger::kUnauthenticated;
  if (status == 403) return "forbidden";
  if (message.find("max_stall_seconds") != std::string_view::npos) return "too_slow";
  if (status == 413 || message.find("over the limit") != std::string_view::npos) return "too_large";
  return status == 503 ? "unavailable" : status == 422 ? "unreadable" : "bad_request";
}

// Somebody without a token does not choose whose list grows. Nor is the service of another tenant shown to the default.
Ledger::Problem early_problem(const Request& request, const Response& response, std::string_view protocol) {
  const Caller& caller = request.caller;
  Ledger::Problem problem{caller.tenant, "", std::string(protocol), true,
                          std::string(early_reason(response.status, response.error_message))};
  if (caller.token_name.empty() && caller.scope < Scope::kSubmit) {
    problem.tenant = kDefaultTenant;
    if (problem.reason != Ledger::kUnauthenticated || caller.tenant != kDefaultTenant) return problem;
  }
  const std::string_view name = request.parameter("name");
  problem.service = label_value(parse_application_name(name.substr(0, name.find('{'))).series.labels, kServiceLabel);
  return problem;
}

}  // namespace

Delivery::Delivery(Intake& intake, std::string_view protocol, std::string tenant)
    : intake_(intake), protocol_(protocol), tenant_(std::move(tenant)) {}

void Delivery::set_service(std::string_view service) { service_ = service; }

void Delivery::add(Upload upload, const StatedTimes& stated) {
  // The time comes first: which end a profile is stamped with goes by the sender's own types.
  if (!prepare(upload, stated)) return;
  const bool lacks_period = upload.stacks && upload.profile.metadata.period.type.empty();
  std::vector<Upload> parts = split_by_usual_types(std::move(upload));
  if (parts.empty()) return refuse({Fault::kBadInput, "the profile has no sample type"});
  if (const std::string& type = parts[0].profile.metadata.period.type; lacks_period && !type.empty()) {
    repair("no_period", "the profile has no period type, so it is taken to be " + type);
  }
  for (Upload& part : parts) queue(std::move(part));
}

void Delivery::add_file(Upload upload, const StatedTimes& stated) {
  if (!prepare(upload, stated)) return;
  if (upload.profile.metadata.period.type.empty()) set_usual_period(upload);
  queue(std::move(upload));
}

void Delivery::repair(std::string_view reason, std::string detail) {
  intake_.ledger().note({tenant_, service_, std::string(protocol_), false, std::string(reason)}, detail, now());
  if (repairs_.size() < kMaxListedRepairs) repairs_.push_back(std::move(detail));
}

void Delivery::refuse(const Error& error) { refuse(refusal_reason(error), error); }

Status Delivery::finish() {
  commit();
  const auto passing = std::find_if(refusals_.begin(), refusals_.end(), may_pass);
  failed_ = passing != refusals_.end() || (accepted_ == 0 && !refusals_.empty());
  if (!failed_) return {};
  return Failure(passing != refusals_.end() ? *passing : refusals_.front());
}

void Delivery::refuse(std::string_view reason, const Error& error) {
  intake_.ledger().note({tenant_, service_, std::string(protocol_), true, std::string(reason)}, error.message, now());
  refusals_.push_back(error);
}

bool Delivery::prepare(Upload& upload, const StatedTimes& stated) {
  if (const Status few = check_no_label_flood(upload.series.labels, limits()); !few) {
    refuse(few.error());
    return false;
  }
  Repairs repairs;
  upload.series.tenant = tenant_;
  make_labels_usual(upload, limits(), repairs);
  mend_names(upload, repairs);
  report_negatives(upload.profile, repairs);
  set_service(label_value(upload.series.labels, kServiceLabel));
  if (const Status timely = place_in_time(upload, stated); !timely) {
    refuse("time_out_of_range", timely.error());
    return false;
  }
  for (auto& [reason, detail] : repairs) repair(reason, std::move(detail));
  for (std::string& warning : std::exchange(upload.profile.warnings, {})) repair("partly_read", std::move(warning));
  return true;
}

Status Delivery::place_in_time(Upload& upload, const StatedTimes& stated) {
  Timing& timing = upload.timing;
  Metadata& own = upload.profile.metadata;
  const bool is_given = timing.start != 0 || timing.duration != 0 || timing.interval != 0;
  if (is_given) {
    own.time = timing.start;
    own.duration = std::max(timing.duration, timing.interval);
  }
  if (own.duration < 0 || own.duration > 365 * kDay) {
    repair("bad_duration", "the profile's duration is negative or more than a year, so it is passed over");
    own.duration = timing.duration = timing.interval = 0;
  }
  const Nanos said = own.time != 0 ? own.time : stated.from.value_or(0);
  if (!is_real_time(said) && (said != 0 || stated.from || is_given)) {
    const bool has_from = is_real_time(stated.from.value_or(0));
    repair("time_in_1970", fmt::format("the profile's time is in 1970, so it is stored at {}",
                                       has_from ? "the request's" : "its arrival"));
  }
  const Timing worked_out = upload_timing(upload.profile, stated, now());
  if (!is_given || !is_real_time(timing.start)) timing.start = worked_out.start;
  if (timing.duration <= 0) timing.duration = worked_out.duration;
  if (timing.interval <= 0) timing.interval = timing.duration;

  const TimeRange accepted = intake_.accepted_starts();
  if (accepted.holds(timing.start)) return {};
  if (stated.from && accepted.holds(*stated.from)) {
    repair("time_out_of_range",
           fmt::format("the profile's own time, {}, is not kept, so it is stored at from", format_time(timing.start)));
    timing.start = *stated.from;
    return {};
  }
  const bool has_way_out = protocol_ == "ingest" && !stated.from;
  return fail(Fault::kBadInput,
              fmt::format("the profile starts at {}, {}{}", format_time(timing.start),
                          timing.start < accepted.from ? "before the retention period, or what retention_size keeps"
                                                       : "more than a day from now; check the sender's clock",
                          has_way_out ? "; give from=now to store it all the same" : ""));
}

void Delivery::queue(Upload upload) {
  Status sound = check_profile_name(upload.series.name);
  if (sound) sound = check_labels(upload.series.labels, limits());
  if (sound) sound = intake_.admit(upload);
  if (!sound) return refuse(sound.error());
  waiting_bytes_ += rough_bytes(upload);
  waiting_.push_back(std::move(upload));
  if (waiting_bytes_ >= kBytesPerCommit) commit();
}

void Delivery::commit() {
  const std::vector<Status> outcomes = intake_.add_all(protocol_, waiting_);
  const std::string current = service_;
  for (size_t i = 0; i < outcomes.size(); ++i) {
    set_service(label_value(waiting_[i].series.labels, kServiceLabel));
    outcomes[i] ? void(++accepted_) : refuse(outcomes[i].error());
  }
  service_ = current;
  waiting_.clear();
  waiting_bytes_ = 0;
}

Route delivery_route(Intake& intake, std::string path, std::string_view protocol, ErrorStyle style,
                     DeliveryHandler handle) {
  Route route{"POST", std::move(path), Scope::kSubmit, Lane::kUpload, {}, style};
  route.handle = [&intake, protocol, handle = std::move(handle)](const Request& request) {
    Delivery delivery(intake, protocol, request.caller.tenant);
    Result<Response> response = metered([&] { return handle(request, delivery); });
    if (!response && !delivery.has_failed()) delivery.refuse(response.error());
    return response;
  };
  route.on_early_refusal = [&intake, protocol](const Request& request, const Response& response) {
    intake.ledger().note(early_problem(request, response, protocol), response.error_message, intake.now());
  };
  return route;
}

void add_ingest_problems_route(Routes& routes, Intake& intake, const cluster::Bulletin* shared) {
  const auto list = [&intake, shared](const Request& request) -> Result<Response> {
    if (shared == nullptr) return json_response(intake.ledger().json(request.caller.tenant));
    INGLE_ASSIGN(const std::vector<std::string> reports, shared->reports());
    INGLE_ASSIGN(std::string json, Ledger::json_of_reports(reports, request.caller.tenant));
    return json_response(std::move(json));
  };
  routes.push_back({"GET", "/api/v1/ingest-problems", Scope::kRead, Lane::kQuery, list});
}

}  // namespace ingle

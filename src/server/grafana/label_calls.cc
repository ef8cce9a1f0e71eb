#include "base/text.h"
#include "grafana/listings.h"
#include "server/grafana/calls.h"

namespace ingle::grafana {
namespace {

Listing read_listing(const Call& call, MessageReader& in, uint32_t matchers_field, uint32_t start_field) {
  const std::string accept = to_lower(call.request.header("accept"));
  return {in.texts({matchers_field, "matchers"}), read_times(in, start_field),
          accept.find("allow-utf8-labelnames=true") != std::string::npos};
}

}  // namespace

Status answer_profile_types(const Call& call) {
  Times times;
  INGLE_TRY(call.read([&](MessageReader& in) { times = read_times(in, 1); }));
  INGLE_ASSIGN(const std::set<TypeId> ids, list_types(call.context, times));
  MessageWriter& out = call.out;
  out.messages({1, "profileTypes"}, ids, [&](const TypeId& id) {
    out.text({1, "ID"}, id.text());
    out.text({2, "name"}, id.name);
    out.text({4, "sampleType"}, id.type);
    out.text({5, "sampleUnit"}, id.unit);
    out.text({6, "periodType"}, id.period().type);
    out.text({7, "periodUnit"}, id.period().unit);
  });
  return {};
}

Status answer_label_names(const Call& call) {
  Listing listing;
  INGLE_TRY(call.read([&](MessageReader& in) { listing = read_listing(call, in, 1, 2); }));
  INGLE_ASSIGN(const std::set<std::string> names, list_label_names(call.context, listing));
  call.out.texts({1, "names"}, std::vector(names.begin(), names.end()));
  return {};
}

Status answer_label_values(const Call& call) {
  std::string name;
  Listing listing;
  INGLE_TRY(call.read([&](MessageReader& in) {
    name = in.text({1, "name"});
    listing = read_listing(call, in, 2, 3);
  }));
  if (name.empty()) return fail(Fault::kUsage, "the field name is missing; give a label's name");
  INGLE_ASSIGN(const std::set<Labels> series, list_series(call.context, listing, {name}));
  std::vector<std::string> values;
  values.reserve(series.size());
  for (const Labels& labels : series) values.push_back(labels.at(name));
  call.out.texts({1, "names"}, values);
  return {};
}

Status answer_series(const Call& call) {
  std::vector<std::string> names;
  Listing listing;
  INGLE_TRY(call.read([&](MessageReader& in) {
    names = in.texts({2, "labelNames"});
    listing = read_listing(call, in, 1, 3);
  }));
  INGLE_ASSIGN(const std::set<Labels> series, list_series(call.context, listing, names));
  call.out.messages({2, "labelsSet"}, series, [&](const Labels& labels) { call.out.labels({1, "labels"}, labels); });
  return {};
}

Status answer_profile_stats(const Call& call) {
  INGLE_TRY(call.read([](MessageReader& /*in*/) {}));
  INGLE_ASSIGN(const std::optional<TimeRange> starts, stored_starts(call.context));
  call.out.flag({1, "dataIngested"}, starts.has_value());
  call.out.integer({2, "oldestProfileTime"}, starts ? to_milliseconds(starts->from) : 0);
  call.out.integer({3, "newestProfileTime"}, starts ? to_milliseconds(starts->to) : 0);
  return {};
}

}  // namespace ingle::grafana

#include "collect/forward/batch.h"

#include "base/limits.h"
#include "base/protobuf.h"

namespace ingle {
namespace {

void read_label(ProtoReader field, Labels& labels) {
  std::string_view name;
  std::string_view value;
  while (field.next()) {
    if (field.field() == 1) name = field.bytes();
    if (field.field() == 2) value = field.bytes();
  }
  if (!value.empty()) labels[std::string(name)] = value;
}

int64_t read_wrapped(ProtoReader field) {
  int64_t value = 0;
  while (field.next()) {
    if (field.field() == 1) value = field.signed_number();
  }
  return value;
}

BatchEntry read_entry(ProtoReader field) {
  BatchEntry entry;
  while (field.next()) {
    if (field.field() == 1) entry.series.name = field.bytes();
    if (field.field() == 2) read_label(field.message(), entry.series.labels);
    if (field.field() == 3) entry.timing.start = field.signed_number();
    if (field.field() == 4) entry.timing.duration = field.signed_number();
    if (field.field() == 5) entry.timing.interval = field.signed_number();
    if (field.field() == 6) entry.pprof = field.bytes();
    if (field.field() == 7) entry.requests = read_wrapped(field.message());
    if (field.field() == 8) entry.series.tenant = field.bytes();
  }
  return entry;
}

}  // namespace

std::string encode_batch(const BatchEntry& entry) {
  ProtoWriter out;
  out.message(1, [&] {
    out.bytes(1, entry.series.name);
    for (const auto& label : entry.series.labels) {
      out.message(2, [&] {
        out.bytes(1, label.first);
        out.bytes(2, label.second);
      });
    }
    out.number(3, entry.timing.start);
    out.number(4, entry.timing.duration);
    out.number(5, entry.timing.interval);
    out.bytes(6, entry.pprof);
    if (entry.requests) out.message(7, [&] { out.number(1, *entry.requests); });
    if (entry.series.tenant != kDefaultTenant) out.bytes(8, entry.series.tenant);
  });
  return out.take();
}

Result<std::vector<BatchEntry>> decode_batch(std::string_view bytes) {
  std::vector<BatchEntry> entries;
  ProtoDamage damage(bytes);
  for (ProtoReader field(bytes, damage); field.next();) {
    if (field.field() != 1) continue;
    if (entries.size() == kMaxBatchEntries) return over_limit("the batch", kMaxBatchEntries, "profiles");
    entries.push_back(read_entry(field.message()));
  }
  INGLE_TRY(in_context("in the batch", damage.status()));
  return entries;
}

std::string encode_answer(const BatchAnswer& answer) {
  ProtoWriter out;
  out.number(1, answer.accepted);
  for (const std::string& reason : answer.refusals) out.bytes(2, reason);
  out.number(3, answer.earliest_start);
  return out.take();
}

Result<BatchAnswer> decode_answer(std::string_view bytes) {
  BatchAnswer answer;
  ProtoDamage damage(bytes);
  for (ProtoReader field(bytes, damage); field.next();) {
    if (field.field() == 1) answer.accepted = field.number();
    if (field.field() == 2) answer.refusals.emplace_back(field.bytes());
    if (field.field() == 3) answer.earliest_start = field.signed_number();
  }
  INGLE_TRY(damage.status());
  return answer;
}

}  // namespace ingle

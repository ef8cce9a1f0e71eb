#include "formats/jfr/contexts.h"

#include <fmt/core.h>

#include "base/protobuf.h"

namespace ingle::jfr {
namespace {

// Bounds what one event can ask to be copied.
constexpr size_t kMaxLabels = 128;
constexpr size_t kMaxTextBytes = 4096;

// An entry of a map from numbers to messages or strings.
std::pair<uint64_t, std::string_view> read_entry(ProtoReader entry) {
  std::pair<uint64_t, std::string_view> read;
  while (entry.next()) {
    if (entry.field() == 1) read.first = entry.number();
    if (entry.field() == 2) read.second = entry.bytes();
  }
  return read;
}

std::vector<std::pair<uint64_t, uint64_t>> read_context(ProtoReader context) {
  std::vector<std::pair<uint64_t, uint64_t>> labels;
  while (labels.size() < kMaxLabels && context.next()) {
    if (context.field() != 1) continue;
    auto& [key, value] = labels.emplace_back();
    for (ProtoReader entry = context.message(); entry.next();) {
      if (entry.field() == 1) key = entry.number();
      if (entry.field() == 2) value = entry.number();
    }
  }
  return labels;
}

}  // namespace

Result<Contexts> Contexts::parse(std::string_view message) {
  Contexts out;
  ProtoDamage damage(message);
  for (ProtoReader field(message, damage); field.next();) {
    if (field.field() > 2) continue;
    const auto [id, content] = read_entry(field.message());
    if (field.field() == 1) out.contexts_[id] = read_context({content, damage});
    if (field.field() == 2) out.strings_[id] = content.substr(0, kMaxTextBytes);
  }
  INGLE_TRY(damage.status());
  return out;
}

void Contexts::append_labels(const ContextIds& ids, LabelSet& labels) const {
  if (const auto context = contexts_.find(ids.context); context != contexts_.end()) {
    for (const auto& [key, value] : context->second) {
      if (!text(key).empty()) labels.push_back({std::string(text(key)), std::string(text(value))});
    }
  }
  if (ids.span != 0) labels.push_back({"span_id", fmt::format("{:016x}", ids.span)});
  if (ids.root_span != 0) labels.push_back({"root_span_id", fmt::format("{:016x}", ids.root_span)});
  if (ids.span_name != 0) labels.push_back({"span_name", std::string(text(ids.span_name))});
  if ((ids.trace_high | ids.trace_low) != 0) {
    labels.push_back({"trace_id", fmt::format("{:016x}{:016x}", ids.trace_high, ids.trace_low)});
  }
}

std::string_view Contexts::text(uint64_t id) const {
  const auto found = strings_.find(id);
  return found == strings_.end() ? std::string_view() : found->second;
}

}  // namespace ingle::jfr

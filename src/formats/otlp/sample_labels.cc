#include "formats/otlp/sample_labels.h"

#include <algorithm>

#include "base/hex.h"
#include "formats/otlp/attributes.h"
#include "formats/pprof/digest_parts.h"

namespace ingle::otlp {
namespace {

constexpr std::string_view kServiceKey = "service.name";
constexpr std::string_view kProgramKey = "process.executable.name";

// What OpenTelemetry calls a service that has no name.
std::string service_of_program(const std::string& program) { return "unknown_service:" + program; }

// An id of zeros is none. The link's wins over an attribute of the same name.
void set_id(LabelSet& set, std::string_view key, std::string_view id) {
  if (id.find_first_not_of('\0') == std::string_view::npos) return;
  std::erase_if(set, [&](const SampleLabel& label) { return label.key == key; });
  set.push_back({.key = std::string(key), .text = to_hex(id)});
}

}  // namespace

Status spend_text(Budget& budget, uint64_t bytes, const Limits& limits) {
  const bool fits = bytes <= budget.text_bytes;
  budget.text_bytes = fits ? budget.text_bytes - bytes : 0;
  return fits ? Status() : over_limit("the text of the labels", limits.max_profile_bytes, "max_profile_bytes");
}

Result<Labels> process_labels(const Record& record, const Dictionary& dictionary, const Limits& limits,
                              Budget& budget) {
  Labels labels;
  for (const auto& [message, field] : {std::pair(record.scope, 3), std::pair(record.resource, 1)}) {
    INGLE_TRY(spend_text(budget, message.size(), limits));
    INGLE_ASSIGN(const uint64_t bytes,
                 add_key_values(message, static_cast<uint8_t>(field), dictionary, budget.text_bytes, labels));
    INGLE_TRY(spend_text(budget, bytes, limits));
  }
  if (const auto named = labels.find(kServiceKey); named != labels.end()) {
    labels[std::string(kServiceLabel)] = std::move(named->second);
    labels.erase(named);
  } else if (const auto program = labels.find(kProgramKey); program != labels.end()) {
    labels.emplace(kServiceLabel, service_of_program(program->second));
  }
  return labels;
}

SampleLabels::SampleLabels(const Dictionary& dictionary, const Labels& process, std::span<const uint64_t> common,
                           const Limits& limits, Budget& budget)
    : dictionary_(dictionary), common_(common), limits_(limits), budget_(budget) {
  const auto service = process.find(kServiceLabel);
  service_ids_[services_.emplace_back(service == process.end() ? "" : service->second)] = 0;
}

std::vector<LabelSet> SampleLabels::take_sets() && { return std::move(sets_).finish(CallTree()).label_sets; }

std::optional<SampleLabels::Id> SampleLabels::look_up(SampleFields& sample) {
  std::vector<uint64_t>& indexes = sample.attributes;
  const size_t count = indexes.size();
  indexes.push_back(sample.link);
  const Digest128 digest = pprof::digest_of(indexes.data(), sizeof(uint64_t) * indexes.size());
  if (const std::optional<Id>& id = known_.find(digest)) return id;
  const Result<Id> id = read({indexes.data(), count}, sample.link);
  if (!id) {
    error_ = id.error();
    return {};
  }
  if (count == 0 && sample.link == 0) plain_ = *id;
  return known_.find_or_add(digest, [&] { return *id; });
}

Result<SampleLabels::Id> SampleLabels::read(std::span<const uint64_t> attributes, uint64_t link) {
  LabelSet set;
  INGLE_TRY(add_attributes(common_, set));
  INGLE_TRY(add_attributes(attributes, set));
  if (link >= dictionary_.links.size()) return out_of_range("a sample", "link", link, dictionary_.links.size());
  if (link != 0) {
    const Link& ids = dictionary_.links[link];
    INGLE_TRY(spend_text(budget_, 2 * (sizeof(SampleLabel) + ids.span_id.size() + ids.trace_id.size()), limits_));
    set_id(set, "span_id", ids.span_id);
    set_id(set, "trace_id", ids.trace_id);
  }
  const uint32_t service = take_service(set);
  return Id{sets_.intern(std::move(set)), service};
}

Status SampleLabels::add_attributes(std::span<const uint64_t> indexes, LabelSet& set) {
  const std::vector<Attribute>& table = dictionary_.attributes;
  INGLE_TRY(spend_text(budget_, sizeof(SampleLabel) * indexes.size(), limits_));
  for (const uint64_t index : indexes) {
    if (index >= table.size()) return out_of_range("a sample", "attribute", index, table.size());
    const Attribute& attribute = table[index];
    if (!is_kept(attribute.key)) continue;
    INGLE_TRY(spend_text(budget_, attribute.key.size() + attribute.value.size() + attribute.unit.size(), limits_));
    INGLE_ASSIGN(SampleLabel label, label_of(attribute, dictionary_));
    INGLE_TRY(spend_text(budget_, label.text.size(), limits_));
    set.push_back(std::move(label));
  }
  return {};
}

uint32_t SampleLabels::take_service(LabelSet& set) {
  std::string service;
  for (const SampleLabel& label : set) {
    if (label.text.empty()) continue;
    if (label.key == kServiceKey) service = label.text;
    if (label.key == kProgramKey && service.empty() && services_[0].empty()) service = service_of_program(label.text);
  }
  if (service.empty()) return 0;
  std::erase_if(set, [](const SampleLabel& label) { return label.key == kServiceKey; });
  const auto [known, is_new] = service_ids_.emplace(service, static_cast<uint32_t>(services_.size()));
  if (is_new) services_.push_back(service);
  return known->second;
}

}  // namespace ingle::otlp

#include "collect/reference_delta_identity.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "collect/reference_delta.h"

namespace ingle {
namespace {

using pprof::Message;

// With its length in front, so that no run of texts and numbers can be mistaken for another.
std::string text(const Message& message, pprof::Index index) {
  return fmt::format("{}:{}", message.strings[index].size(), message.strings[index]);
}

std::string location_identity(const Message& message, const pprof::Location& location) {
  std::string identity = fmt::format("at {}", location.address);
  if (location.mapping != pprof::kNone) {
    const pprof::Mapping& mapping = message.mappings[location.mapping];
    const pprof::Index name = message.strings[mapping.build_id].empty() ? mapping.file : mapping.build_id;
    const uint64_t rounded_size = (mapping.limit - mapping.start + 0xFFF) & ~uint64_t{0xFFF};
    identity = fmt::format("in {} {} {} at {}", text(message, name), mapping.offset, rounded_size,
                           location.address - mapping.start);
  }
  if (location.folded) identity += " folded";
  for (const pprof::Line& line : message.lines_of(location)) {
    const pprof::Function& function = message.functions[line.function];
    identity +=
        fmt::format(" line {} {} {} {} {} {}", text(message, function.name), text(message, function.system_name),
                    text(message, function.file), function.start_line, line.line, line.column);
  }
  return identity;
}

std::vector<std::string> label_identities(const Message& message, const pprof::Sample& sample) {
  std::vector<std::string> labels;
  for (const pprof::Label& label : message.labels_of(sample)) {
    if (!message.strings[label.text].empty()) {
      labels.push_back(fmt::format("{} text {}", text(message, label.key), text(message, label.text)));
    } else if (label.number != 0 || !message.strings[label.unit].empty()) {
      labels.push_back(
          fmt::format("{} number {} {}", text(message, label.key), label.number, text(message, label.unit)));
    }
  }
  std::sort(labels.begin(), labels.end());
  return labels;
}

// Everything but the samples, as named parts.
std::map<std::string, std::string> metadata_of(const Message& message) {
  std::map<std::string, std::string> parts = {
      {"sample types or period", shape_of(message)},
      {"time", std::to_string(message.time_nanos)},
      {"duration", std::to_string(message.duration_nanos)},
      {"default sample type", text(message, message.default_sample_type)},
      {"frames to drop", text(message, message.drop_frames)},
      {"frames to keep", text(message, message.keep_frames)},
      {"documentation address", text(message, message.doc_url)},
      {"comments", ""},
      {"mappings", ""},
  };
  for (const pprof::Index comment : message.comments) parts["comments"] += text(message, comment);
  for (const pprof::Mapping& it : message.mappings) {
    parts["mappings"] += fmt::format("({} {} {} {} {} {} {} {} {})", it.start, it.limit, it.offset,
                                     text(message, it.file), text(message, it.build_id), it.has_functions,
                                     it.has_filenames, it.has_line_numbers, it.has_inline_frames);
  }
  return parts;
}

using Contents = std::multiset<std::pair<SampleIdentity, std::vector<int64_t>>>;

Contents samples_of(const Message& message, Identities& identities) {
  Contents contents;
  std::vector<SampleIdentity> keys = identities.of_samples(message);
  for (size_t i = 0; i < keys.size(); ++i) {
    const std::span<const int64_t> values = message.values_of(message.samples[i]);
    contents.emplace(std::move(keys[i]), std::vector(values.begin(), values.end()));
  }
  return contents;
}

}  // namespace

std::strong_ordering SampleIdentity::operator<=>(const SampleIdentity& other) const {
  return std::tie(stack, labels) <=> std::tie(other.stack, other.labels);
}

std::vector<SampleIdentity> Identities::of_samples(const Message& message) {
  std::vector<uint64_t> numbers;
  numbers.reserve(message.locations.size());
  for (const pprof::Location& location : message.locations) {
    numbers.push_back(locations_.try_emplace(location_identity(message, location), next_number_++).first->second);
  }
  std::vector<SampleIdentity> identities;
  for (const pprof::Sample& sample : message.samples) {
    SampleIdentity& identity = identities.emplace_back();
    for (const pprof::Index location : message.stack_of(sample)) identity.stack.push_back(numbers[location]);
    identity.labels = label_identities(message, sample);
  }
  return identities;
}

void Identities::keep_only(const std::set<uint64_t>& locations) {
  std::erase_if(locations_, [&](const auto& entry) { return !locations.contains(entry.second); });
}

std::string shape_of(const Message& message) {
  const auto name = [&](pprof::ValueType type) { return text(message, type.type) + "/" + text(message, type.unit); };
  std::string shape = fmt::format("every {} {}", message.period, name(message.period_type));
  for (const pprof::ValueType& type : message.sample_types) shape += " " + name(type);
  return shape;
}

Status check_same_content(std::string_view left, std::string_view right) {
  INGLE_ASSIGN(const Message first, in_context("the first profile", pprof::parse(left)));
  INGLE_ASSIGN(const Message second, in_context("the second profile", pprof::parse(right)));
  const std::map<std::string, std::string> second_metadata = metadata_of(second);
  for (const auto& [name, value] : metadata_of(first)) {
    const std::string& other = second_metadata.at(name);
    if (value != other) return fail(Fault::kInternal, fmt::format("different {}: {} and {}", name, value, other));
  }
  Identities identities;
  const Contents first_samples = samples_of(first, identities);
  const Contents second_samples = samples_of(second, identities);
  if (first_samples == second_samples) return {};
  const auto unmatched = std::count_if(first_samples.begin(), first_samples.end(), [&](const auto& sample) {
    return first_samples.count(sample) != second_samples.count(sample);
  });
  return fail(Fault::kInternal,
              fmt::format("different samples: {} of the first profile's {} are not among the second's {}", unmatched,
                          first_samples.size(), second_samples.size()));
}

}  // namespace ingle

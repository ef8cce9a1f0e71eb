#include "profile_checks.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "base/hash.h"
#include "base/text.h"
#include "formats/pprof.h"

namespace ingle::fuzz {
namespace {

Status expect(bool holds, const char* promise) {
  if (holds) return {};
  return fail(Fault::kInternal, std::string("it is not true that ") + promise);
}

Status check_message(const std::string& message) {
  return in_context(printable(message), expect(!message.empty() && printable(message) == message, "this is printable"));
}

Status check_tree(const CallTree& tree) {
  const TreeSize size = tree.size();
  for (uint32_t id = 0; id < size.mappings; ++id) {
    const Mapping& mapping = tree.mapping(MappingId{id});
    INGLE_TRY(expect(std::max(at(mapping.file), at(mapping.build_id)) < size.strings, "a mapping's strings exist"));
  }
  for (uint32_t id = 0; id < size.frames; ++id) {
    const Frame& frame = tree.frame(FrameId{id});
    const uint32_t last_string = std::max({at(frame.name), at(frame.system_name), at(frame.file)});
    INGLE_TRY(expect(last_string < size.strings && at(frame.mapping) < size.mappings, "a frame's parts exist"));
  }
  for (uint32_t id = 1; id < size.nodes; ++id) {
    const Node& node = tree.node(NodeId{id});
    INGLE_TRY(expect(at(node.parent) < id && at(node.frame) < size.frames, "a node follows its parent and frame"));
  }
  return {};
}

Status check_samples(const Profile& profile) {
  std::set<std::pair<NodeId, LabelSetId>> seen;
  for (const Sample& sample : profile.samples) {
    INGLE_TRY(expect(at(sample.node) < profile.tree.size().nodes, "a sample's node exists"));
    INGLE_TRY(expect(at(sample.labels) < profile.label_sets.size(), "a sample's labels exist"));
    INGLE_TRY(expect(seen.emplace(sample.node, sample.labels).second, "no two samples are equal"));
  }
  const auto by_key = [](const SampleLabel& a, const SampleLabel& b) { return a.key < b.key; };
  for (const LabelSet& labels : profile.label_sets) {
    INGLE_TRY(expect(std::is_sorted(labels.begin(), labels.end(), by_key), "labels are sorted"));
  }
  return {};
}

Status check_values(const std::vector<int64_t>& values, size_t samples) {
  Int128 magnitude = 0;
  for (const Int128 value : values) magnitude += value < 0 ? -value : value;
  return expect(values.size() == samples && magnitude <= INT64_MAX, "each sample has an integer, and no sum overflows");
}

Status check_values(const std::vector<double>& values, size_t samples) {
  double magnitude = 0;
  for (const double value : values) magnitude += std::abs(value);
  return expect(values.size() == samples && std::isfinite(magnitude), "each sample has a value, and sums are finite");
}

Status check_columns(const Profile& profile, const Limits& limits) {
  INGLE_TRY(expect(profile.columns.size() <= limits.max_sample_types, "max_sample_types is honoured"));
  std::set<std::string_view> names;
  for (const Column& column : profile.columns) {
    INGLE_TRY(expect(names.insert(column.type.name).second, "no two columns have the same name"));
    INGLE_TRY(std::visit([&](const auto& list) { return check_values(list, profile.samples.size()); }, column.values));
  }
  return {};
}

// For each sample, a hash of the names, files and lines of its stack.
std::vector<uint64_t> hash_stacks(const Profile& profile) {
  const CallTree& tree = profile.tree;
  std::vector<uint64_t> of_node(tree.size().nodes);
  for (uint32_t id = 1; id < of_node.size(); ++id) {
    const Frame& frame = tree.frame_of(NodeId{id});
    of_node[id] = hash_words(of_node[at(tree.node(NodeId{id}).parent)], hash_bytes(tree.text(frame.name)),
                             hash_bytes(tree.text(frame.file)), frame.line);
  }
  std::vector<uint64_t> of_sample;
  of_sample.reserve(profile.samples.size());
  for (const Sample& sample : profile.samples) of_sample.push_back(of_node[at(sample.node)]);
  return of_sample;
}

std::map<uint64_t, int64_t> by_stack(const std::vector<uint64_t>& stacks, const std::vector<int64_t>& values) {
  std::map<uint64_t, int64_t> sums;
  for (size_t row = 0; row < stacks.size(); ++row) sums[stacks[row]] += values[row];
  std::erase_if(sums, [](const auto& entry) { return entry.second == 0; });
  return sums;
}

// pprof has only integers, of 64 bits at most.
bool kept_total(const std::vector<double>& before, const Column& after) {
  double total = 0;
  double magnitude = 0;
  for (const double value : before) {
    total += std::clamp(value, -0x1p63, 0x1p63);
    magnitude += std::abs(value);
  }
  return std::abs(total - as_double(after.total())) <= 1 + magnitude * 1e-12;
}

Status check_round_trip(const Profile& before) {
  INGLE_ASSIGN(const Profile after, read_pprof(write_pprof(before), {}));
  INGLE_TRY(expect(before.columns.size() == after.columns.size(), "the number of sample types is kept"));
  const std::vector<uint64_t> old_stacks = hash_stacks(before);
  const std::vector<uint64_t> new_stacks = hash_stacks(after);
  for (size_t i = 0; i < before.columns.size(); ++i) {
    const Column& was = before.columns[i];
    const Column& is = after.columns[i];
    INGLE_TRY(expect(was.type.name == is.type.name && was.type.unit == is.type.unit, "a sample type is kept"));
    if (const auto* fractions = std::get_if<std::vector<double>>(&was.values)) {
      INGLE_TRY(expect(kept_total(*fractions, is), "a total of fractions is kept"));
      continue;
    }
    const auto* integers = std::get_if<std::vector<int64_t>>(&is.values);
    const auto expected = by_stack(old_stacks, std::get<std::vector<int64_t>>(was.values));
    INGLE_TRY(expect(integers != nullptr && by_stack(new_stacks, *integers) == expected, "each stack keeps its value"));
  }
  return {};
}

}  // namespace

Status check_outcome(const Result<Profile>& outcome, const Limits& limits) {
  if (!outcome) {
    const Fault fault = outcome.error().fault;
    INGLE_TRY(expect(fault == Fault::kBadInput || fault == Fault::kTooLarge, "a failure blames the input"));
    return check_message(outcome.error().message);
  }
  for (const std::string& warning : outcome->warnings) INGLE_TRY(check_message(warning));
  INGLE_TRY(check_tree(outcome->tree));
  INGLE_TRY(check_samples(*outcome));
  INGLE_TRY(check_columns(*outcome, limits));
  return in_context("through pprof", check_round_trip(*outcome));
}

}  // namespace ingle::fuzz

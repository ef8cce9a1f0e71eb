#include "profile/profile_builder.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "profile/tree_copy.h"

namespace ingle {
namespace {

size_t find_column(const std::vector<Column>& columns, const std::string& name) {
  return std::find_if(columns.begin(), columns.end(), [&](const Column& c) { return c.type.name == name; }) -
         columns.begin();
}

Status check_units(const SampleType& known, const SampleType& added) {
  if (known.unit == added.unit || (nanoseconds_in(known.unit) != 0 && nanoseconds_in(added.unit) != 0)) return {};
  return fail(Fault::kBadInput, fmt::format("{} is in {} here, but in {} in an earlier profile, so they do not add up",
                                            in_quotes(added.name), in_quotes(added.unit), in_quotes(known.unit)));
}

void keep_first(std::string& known, const std::string& added) {
  if (known.empty()) known = added;
}

}  // namespace

Status ProfileBuilder::add(const Profile& profile) {
  const std::vector<Column>& known = samples_.columns();
  for (const Column& column : profile.columns) {
    const size_t same = find_column(known, column.type.name);
    if (same < known.size()) INGLE_TRY(check_units(known[same].type, column.type));
  }
  const std::vector<size_t> rows = add_samples(profile);
  for (const Column& column : profile.columns) add_column(column, rows);
  add_metadata(profile.metadata);
  for (const std::string& warning : profile.warnings) samples_.warn(warning);
  return {};
}

// Returns our row for each of the profile's samples.
std::vector<size_t> ProfileBuilder::add_samples(const Profile& profile) {
  FrameCopier frames(profile.tree, tree_, Detail::kAddresses);
  if (profile.tree.size().mappings > 1) frames.copy(MappingId{1});  // The main binary stays the first mapping.
  NodeMap<NodeId> nodes(profile.tree);
  const auto extend = [&](NodeId parent, NodeId node) {
    return tree_.child(parent, frames.copy(profile.tree.node(node).frame));
  };

  std::vector<LabelSetId> labels;
  labels.reserve(profile.label_sets.size());
  for (const LabelSet& set : profile.label_sets) labels.push_back(samples_.intern(set));

  std::vector<size_t> rows;
  rows.reserve(profile.samples.size());
  for (const Sample& sample : profile.samples) {
    rows.push_back(samples_.row({nodes.map(sample.node, extend), labels[at(sample.labels)]}));
  }
  return rows;
}

void ProfileBuilder::add_column(const Column& column, const std::vector<size_t>& rows) {
  const size_t target = find_column(samples_.columns(), column.type.name);
  if (target == samples_.columns().size()) samples_.add_column(column.type, 0);
  samples_.count_profiles(target, column.profiles);

  const Nanos from_unit = nanoseconds_in(column.type.unit);
  const Nanos to_unit = nanoseconds_in(samples_.columns()[target].type.unit);
  const auto add_value = [&](size_t row, auto value) {
    if (from_unit == to_unit) return samples_.add(row, target, value);
    Sum nanoseconds;
    nanoseconds.add(value, from_unit);
    std::visit([&](auto converted) { samples_.add(row, target, converted); }, nanoseconds.divided_by(to_unit));
  };
  std::visit(
      [&](const auto& values) {
        for (size_t i = 0; i < values.size(); ++i) add_value(rows[i], values[i]);
      },
      column.values);
}

void ProfileBuilder::add_metadata(const Metadata& metadata) {
  Metadata& ours = samples_.metadata();
  if (ours.time == 0 || (metadata.time != 0 && metadata.time < ours.time)) ours.time = metadata.time;
  ours.duration = std::min(ours.duration + std::clamp<Nanos>(metadata.duration, 0, kMaxTime), kMaxTime);
  if (ours.period == Period{}) ours.period = metadata.period;
  keep_first(ours.default_type, metadata.default_type);
  keep_first(ours.drop_frames, metadata.drop_frames);
  keep_first(ours.keep_frames, metadata.keep_frames);
  keep_first(ours.doc_url, metadata.doc_url);
  const auto known = static_cast<ptrdiff_t>(ours.comments.size());
  for (const std::string& comment : metadata.comments) {
    const auto end = ours.comments.begin() + known;
    if (std::find(ours.comments.begin(), end, comment) == end) ours.comments.push_back(comment);
  }
}

}  // namespace ingle

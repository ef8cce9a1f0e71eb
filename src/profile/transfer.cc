#include "profile/transfer.h"

#include <cmath>

#include "base/number_bytes.h"
#include "profile/model_bytes.h"
#include "profile/profile_builder.h"
#include "profile/tree_copy.h"

namespace ingle {
namespace {

constexpr std::string_view kMagic{"\0ingle transfer 1\n", 18};

void append_texts(std::string& out, const std::vector<std::string>& texts) {
  append_varint(out, texts.size());
  for (const std::string& text : texts) append_sized_bytes(out, text);
}

std::vector<std::string> read_texts(Cursor& in) {
  std::vector<std::string> texts;
  for (size_t count = in.count(); count > 0 && !in.failed(); --count) texts.push_back(read_text(in));
  return texts;
}

void append_stacks(std::string& out, const Profile& profile) {
  TreeBuilder used;
  FrameCopier frames(profile.tree, used, Detail::kAddresses);
  if (profile.tree.size().mappings > 1) frames.copy(MappingId{1});  // The main binary stays the first mapping.
  NodeMap<NodeId> nodes(profile.tree);
  const auto extend = [&](NodeId parent, NodeId node) {
    used.append({parent, frames.copy(profile.tree.node(node).frame)});
    return NodeId{used.size().nodes - 1};
  };
  std::string samples;
  int64_t last = 0;
  for (const Sample& sample : profile.samples) {
    const int64_t node = at(nodes.map(sample.node, extend));
    append_varint(samples, zigzag(node - std::exchange(last, node)));
    append_varint(samples, at(sample.labels));
  }
  append_tree(out, used.snapshot(), kEmptyTree);
  append_varint(out, profile.label_sets.size());
  for (const LabelSet& labels : profile.label_sets) {
    std::string set;
    append_label_set(set, labels);
    append_sized_bytes(out, set);
  }
  append_varint(out, profile.samples.size());
  out += samples;
}

// Returns the row of each sample, and counts the frames of all their stacks.
std::vector<size_t> read_stacks(Cursor& in, ProfileBuilder& out, uint64_t& frame_count) {
  TreeBuilder sent;
  read_tree(in, sent);
  if (in.failed()) return {};
  const CallTree tree = sent.snapshot();
  FrameCopier frames(tree, out.tree(), Detail::kAddresses);
  if (tree.size().mappings > 1) frames.copy(MappingId{1});
  std::vector<std::pair<NodeId, uint32_t>> images(tree.size().nodes);  // With their depths.
  for (uint32_t id = 1; id < images.size(); ++id) {
    const auto [parent, depth] = images[at(tree.node(NodeId{id}).parent)];
    images[id] = {out.tree().child(parent, frames.copy(tree.node(NodeId{id}).frame)), depth + 1};
  }
  std::vector<LabelSetId> labels(in.count());
  for (LabelSetId& id : labels) {
    Cursor set(in.sized_bytes());
    id = out.samples().intern(read_label_set(set));
    if (set.failed()) in.give_up();
  }
  std::vector<size_t> rows(in.count());
  uint64_t node = 0;
  for (size_t& row : rows) {
    node += in.signed_varint();
    const uint64_t set = in.varint_below(labels.size());
    if (node >= images.size()) in.give_up();
    if (in.failed()) return {};
    row = out.samples().row({images[node].first, labels[set]});
    frame_count += images[node].second;
  }
  return rows;
}

void append_column(std::string& out, const Column& column) {
  append_sample_type(out, column.type);
  append_varint(out, column.profiles);
  append_varint(out, column.values.index());
  if (const auto* integers = std::get_if<std::vector<int64_t>>(&column.values)) {
    for (const int64_t value : *integers) append_varint(out, zigzag(value));
  } else {
    for (const double value : std::get<std::vector<double>>(column.values)) append_double(out, value);
  }
}

void read_column(Cursor& in, const std::vector<size_t>& rows, SampleBuilder& out) {
  const SampleType type = read_sample_type(in);
  const size_t column = out.add_column(type, in.varint());
  const bool integers = in.varint_below(2) == 0;
  for (size_t i = 0; i < rows.size() && !in.failed(); ++i) {
    if (integers) {
      out.add(rows[i], column, in.signed_varint());
    } else if (const double value = read_double(in); std::abs(value) < 1e200) {
      out.add(rows[i], column, value);
    } else {
      in.give_up();
    }
  }
}

void append_summary(std::string& out, const Summary& summary) {
  const Coverage coverage = summary.coverage.value_or(Coverage());
  append_sample_type(out, summary.type);
  append_number(out, summary.total);
  for (const uint64_t number :
       {summary.profiles, coverage.processes, uint64_t{coverage.snapshots}, uint64_t{coverage.rate.has_value()}}) {
    append_varint(out, number);
  }
  append_double(out, coverage.rate.value_or(0));
  append_double(out, coverage.covered_seconds);
  append_nanos(out, coverage.range.from);
  append_nanos(out, coverage.range.to);
  append_varint(out, coverage.gaps.size());
  for (const TimeRange& gap : coverage.gaps) {
    append_nanos(out, gap.from);
    append_nanos(out, gap.to);
  }
}

Summary read_summary(Cursor& in) {
  Summary summary{read_sample_type(in), read_number(in), in.varint()};
  Coverage& coverage = summary.coverage.emplace(Coverage{.processes = in.varint(), .snapshots = in.varint() != 0});
  const bool has_rate = in.varint() != 0;
  if (const double rate = read_double(in); has_rate) coverage.rate = rate;
  coverage.covered_seconds = read_double(in);
  coverage.range = {read_nanos(in), read_nanos(in)};
  for (size_t count = in.count(); count > 0 && !in.failed(); --count)
    coverage.gaps.push_back({read_nanos(in), read_nanos(in)});
  return summary;
}

}  // namespace

bool is_transfer(std::string_view bytes) { return bytes.starts_with(kMagic); }

std::string write_transfer(const Profile& profile, const Summary* summary, const std::vector<TypeTotal>& types) {
  std::string out(kMagic);
  append_stacks(out, profile);
  append_varint(out, profile.columns.size());
  for (const Column& column : profile.columns) append_column(out, column);
  append_nanos(out, profile.metadata.time);
  append_nanos(out, profile.metadata.duration);
  append_period(out, profile.metadata.period);
  append_sized_bytes(out, profile.metadata.default_type);
  append_texts(out, profile.warnings);
  append_varint(out, summary != nullptr ? 1 : 0);
  if (summary != nullptr) append_summary(out, *summary);
  append_varint(out, types.size());
  for (const TypeTotal& type : types) {
    append_sample_type(out, type.type);
    append_number(out, type.total);
  }
  if (summary != nullptr && !profile.metadata.comments.empty()) append_texts(out, profile.metadata.comments);
  return out;
}

Result<Transfer> read_transfer(std::string_view bytes, const Limits& limits) {
  if (!is_transfer(bytes)) return fail(Fault::kBadInput, "this is no profile from an ingle of this version");
  Cursor in(bytes.substr(kMagic.size()));
  ProfileBuilder builder;
  uint64_t frame_count = 0;
  const std::vector<size_t> rows = read_stacks(in, builder, frame_count);
  if (frame_count > limits.max_profile_frames) return too_many_frames(limits);
  const size_t column_count = in.count();
  if (column_count > limits.max_sample_types)
    return over_limit("the number of sample types", limits.max_sample_types, "max_sample_types");
  for (size_t i = 0; i < column_count && !in.failed(); ++i) read_column(in, rows, builder.samples());
  builder.samples().metadata() = {read_nanos(in), read_nanos(in), read_period(in), read_text(in)};
  const std::vector<std::string> warnings = read_texts(in);

  Transfer transfer;
  if (in.varint_below(2) == 1) transfer.summary = read_summary(in);
  for (size_t count = in.count(); count > 0 && !in.failed(); --count)
    transfer.types.push_back({read_sample_type(in), read_number(in)});
  if (!in.at_end()) builder.samples().metadata().comments = read_texts(in);
  if (in.failed() || column_count == 0) return fail(Fault::kBadInput, "the profile is damaged or cut off");
  transfer.profile = std::move(builder).finish();
  transfer.profile.warnings.insert(transfer.profile.warnings.end(), warnings.begin(), warnings.end());
  return transfer;
}

}  // namespace ingle

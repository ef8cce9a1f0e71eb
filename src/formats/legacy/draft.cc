#include "formats/legacy/draft.h"

#include <cmath>

#include "formats/sample_type_limit.h"
#include "profile/tree_copy.h"

namespace ingle::legacy {
namespace {

Status check_frames(uint64_t frames, const Limits& limits) {
  if (frames <= limits.max_profile_frames) return {};
  return too_many_frames(limits);
}

// What a node of the draft becomes.
struct Place {
  NodeId node{};
  NodeId kept{};  // The same, less the leaves that are dropped.
  uint64_t depth = 0;
};

void copy_samples(const Profile& from, const std::vector<Place>& places, SampleBuilder& to) {
  to.metadata() = from.metadata;
  for (const std::string& warning : from.warnings) to.warn(warning);
  for (const Column& column : from.columns) to.add_column(column.type);
  std::vector<LabelSetId> labels;
  labels.reserve(from.label_sets.size());
  for (const LabelSet& set : from.label_sets) labels.push_back(to.intern(set));
  for (size_t i = 0; i < from.samples.size(); ++i) {
    const Place& place = places[at(from.samples[i].node)];
    const size_t row = to.row({place.kept == kRoot ? place.node : place.kept, labels[at(from.samples[i].labels)]});
    for (size_t column = 0; column < from.columns.size(); ++column) {
      std::visit([&](const auto& values) { to.add(row, column, values[i]); }, from.columns[column].values);
    }
  }
}

}  // namespace

void Draft::add_type(const std::string& name, const std::string& unit) {
  samples().add_column({name, unit, usual_kind(name)});
}

Record& Draft::open_record() {
  close_record();
  is_open_ = true;
  return record_;
}

void Draft::close_record() {
  if (!is_open_) return;
  TreeBuilder& tree = builder_.tree();
  NodeId node = kRoot;
  for (auto frame = record_.stack.rbegin(); frame != record_.stack.rend(); ++frame) {
    (frame->has_symbol() ? has_names_ : has_bare_addresses_) = true;
    if (node == kRoot) frame->inlined = false;
    node = tree.child(node, tree.intern(*frame));
  }
  const size_t row = samples().row({node, samples().intern(std::move(record_.labels))});
  frames_ += record_.stack.size();
  for (size_t column = 0; column < record_.values.size(); ++column) {
    std::visit([&](auto value) { samples().add(row, column, value); }, record_.values[column]);
  }
  record_.stack.clear();
  record_.values.clear();
  record_.labels.clear();
  is_open_ = false;
}

Status Draft::check_limits() const { return check_frames(frames_ + record_.stack.size(), limits_); }

Result<Profile> Draft::finish() && {
  close_record();
  INGLE_TRY(check_limits());
  if (samples().columns().size() > limits_.max_sample_types) return too_many_sample_types(limits_);
  if (book_.empty() && has_bare_addresses_ && !has_names_) {
    samples().warn("no memory map or table of names follows the stacks, so frames are bare addresses");
  }
  Profile bare = std::move(builder_).finish();
  if (book_.empty()) return bare;
  return with_places(bare);
}

Result<Profile> Draft::with_places(const Profile& bare) const {
  ProfileBuilder out;
  book_.add_main_mapping(out.tree());
  FrameCopier copier(bare.tree, out.tree(), Detail::kAddresses);
  std::vector<std::vector<FrameId>> frames(bare.tree.size().frames);
  for (uint32_t id = 0; id < frames.size(); ++id) {
    const Frame& frame = bare.tree.frame(FrameId{id});
    const bool known = frame.has_symbol() || frame.offset == 0;
    frames[id] = known ? std::vector{copier.copy(FrameId{id})} : book_.describe(frame.offset, out.tree());
  }

  const CallTree named = out.tree().snapshot();
  std::vector<Place> places(bare.tree.size().nodes);
  uint64_t steps = 0;
  for (uint32_t id = 1; id < places.size(); ++id) {
    const Node& node = bare.tree.node(NodeId{id});
    Place& place = places[id] = places[at(node.parent)];
    const std::string_view library = book_.library_at(bare.tree.frame(node.frame).offset);
    INGLE_TRY(check_frames(steps += frames[at(node.frame)].size(), limits_));
    for (const FrameId frame : frames[at(node.frame)]) {
      place.node = out.tree().child(place.node, frame);
      ++place.depth;
      if (is_dropped_ == nullptr || !is_dropped_(named.text(named.frame(frame).name), library)) place.kept = place.node;
    }
  }
  uint64_t all_frames = 0;
  for (const Sample& sample : bare.samples) all_frames += places[at(sample.node)].depth;
  INGLE_TRY(check_frames(all_frames, limits_));

  copy_samples(bare, places, out.samples());
  return std::move(out).finish();
}

Number truncated(double value) {
  if (std::abs(value) < 0x1p63) return static_cast<int64_t>(value);
  return value;
}

Number product(int64_t a, int64_t b) {
  int64_t exact = 0;
  if (!__builtin_mul_overflow(a, b, &exact)) return exact;
  return static_cast<double>(a) * static_cast<double>(b);
}

}  // namespace ingle::legacy

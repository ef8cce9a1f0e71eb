#include "compare/merging.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <set>
#include <unordered_map>

#include "compare/matching.h"
#include "profile/profile_builder.h"
#include "profile/tree_copy.h"

namespace ingle {
namespace {

// Matching looks at an even draw of about this many samples of a build, however many it has.
constexpr double kDrawnSamples = 30'000;

// What becomes of a frame of one build.
struct Edit {
  FrameId like{};  // The frame of the last build whose spelling it takes.
  bool takes_line = false;
  bool is_dropped = false;
  std::string suffix;  // For one that would otherwise be taken for other code of the last build.
};
using Edits = std::unordered_map<FrameId, Edit>;

// With lines, a function has many frames, and a draw would miss some of them.
bool has_lines(const CallTree& tree, const std::vector<Sample>& samples) {
  return std::any_of(samples.begin(), samples.end(), [&](const Sample& s) { return tree.frame_of(s.node).line != 0; });
}

SiteTree plant(const Profile& profile, const Column& column, const std::vector<uint32_t>& rows, bool may_draw) {
  const auto size = [&](uint32_t row) {
    return std::visit([&](const auto& values) { return std::abs(static_cast<double>(values[row])); }, column.values);
  };
  double total = 0;
  for (const uint32_t row : rows) total += size(row);
  const double sample_value = value_of_one_sample(profile, column);
  const double step = may_draw && total / kDrawnSamples > sample_value ? total / kDrawnSamples : 0;
  Profile part{profile.tree, {{}}};
  std::vector<double> values;
  double left_over = 0;
  for (const uint32_t row : rows) {
    const double value = step == 0 ? size(row) : step * std::floor((left_over + size(row)) / step);
    left_over += size(row) - value;
    if (value == 0) continue;
    part.samples.push_back({profile.samples[row].node});
    values.push_back(value);
  }
  return {part, {column.type, std::move(values)}, Granularity::kUsual, std::max(step, sample_value)};
}

// Works out the edits for the builds of one program.
class Speller {
 public:
  explicit Speller(SiteTree last) : last_(std::move(last)), is_dropped_(last_.sites.size()) {
    for (const Site& site : last_.sites) spellings_.insert(site.spelling);
  }

  void match(uint32_t build, const std::string& name, SiteTree tree, std::vector<Match>& matches) {
    if (tree.total == 0 || last_.total == 0) return;
    Result<Matching> matching = match_frames(tree, last_, {.only_sure = true});
    if (!matching) return;
    for (size_t site = 0; site < is_dropped_.size(); ++site) {
      if (matching->identity_of[kTarget][site] == kNoSite) is_dropped_[site] = true;
    }
    matches.insert(matches.end(), matching->matches.begin(), matching->matches.end());
    earlier_.push_back({build, name, std::move(tree), std::move(*matching)});
  }

  // A wrapper that one build lacks goes from all, so this comes after every match().
  void write_edits(uint32_t last_build, std::vector<Edits>& edits) const {
    for (const auto& [frame, site] : last_.frames) {
      if (is_dropped_[site]) edits[last_build][frame].is_dropped = true;
    }
    for (const Earlier& build : earlier_) {
      const std::set<std::string_view> respelt = respelt_in(build.matching);
      for (const auto& [frame, site] : build.tree.frames) {
        if (auto edit = edit_of(build, site, respelt)) edits[build.number][frame] = std::move(*edit);
      }
    }
  }

 private:
  struct Earlier {
    uint32_t number = 0;
    std::string name;
    SiteTree tree;
    Matching matching;
  };

  static std::set<std::string_view> respelt_in(const Matching& matching) {
    std::set<std::string_view> names;
    for (const Match& match : matching.matches) names.insert(match.names[kTarget]);
    return names;
  }

  std::optional<Edit> edit_of(const Earlier& build, uint32_t id, const std::set<std::string_view>& respelt) const {
    const Site& site = build.tree.sites[id];
    const uint32_t identity = build.matching.identity_of[kBase][id];
    const uint32_t partner = identity == kNoSite ? kNoSite : build.matching.identities[identity].sites[kTarget];
    if (identity == kNoSite || (partner != kNoSite && is_dropped_[partner])) return Edit{.is_dropped = true};
    if (partner == kNoSite) {
      const bool is_taken = spellings_.contains(site.spelling) && respelt.contains(site.spelling);
      return is_taken ? std::optional(Edit{.suffix = " [" + build.name + "]"}) : std::nullopt;
    }
    const Site& like = last_.sites[partner];
    return like.spelling == site.spelling ? std::nullopt : std::optional(Edit{like.frame, like.is_line});
  }

  SiteTree last_;
  std::vector<bool> is_dropped_;  // By site of the last build.
  std::set<std::string_view> spellings_;
  std::vector<Earlier> earlier_;
};

// Copies the samples, with their stacks edited.
class Rewriter {
 public:
  Rewriter(const Profile& in, const std::vector<std::string>& dropped_keys, bool keeps_tree)
      : in_(in), keeps_tree_(keeps_tree), frames_(in.tree, out_.tree(), Detail::kAddresses) {
    if (in.tree.size().mappings > 1) frames_.copy(MappingId{1});  // The main binary stays the first mapping.
    for (const Column& column : in.columns) out_.samples().add_column(column.type, column.profiles);
    for (LabelSet set : in.label_sets) {
      std::erase_if(set, [&](const SampleLabel& label) {
        return std::find(dropped_keys.begin(), dropped_keys.end(), label.key) != dropped_keys.end();
      });
      labels_.push_back(out_.samples().intern(std::move(set)));
    }
    rows_.resize(in.samples.size());
    out_.samples().reserve(in.samples.size());
  }

  void add(const std::vector<uint32_t>& rows, const Edits& edits) {
    std::vector<std::optional<FrameId>> images(keeps_tree_ ? 0 : in_.tree.size().frames);
    for (const auto& [frame, edit] : edits) images[at(frame)] = edit.is_dropped ? FrameId{} : edited(frame, edit);
    const auto extend = [&](NodeId parent, NodeId node) {
      const FrameId frame = in_.tree.node(node).frame;
      const std::optional<FrameId>& image = images[at(frame)];
      return image == FrameId{} ? parent : out_.tree().child(parent, image ? *image : frames_.copy(frame));
    };
    NodeMap<NodeId> nodes(keeps_tree_ ? empty_ : in_.tree);
    for (const uint32_t row : rows) {
      const Sample& sample = in_.samples[row];
      const NodeId node = keeps_tree_ ? sample.node : nodes.map(sample.node, extend);
      rows_[row] = static_cast<uint32_t>(out_.samples().row({node, labels_[at(sample.labels)]}));
    }
  }

  Profile finish() && {
    for (size_t column = 0; column < in_.columns.size(); ++column)
      out_.samples().add(rows_, column, in_.columns[column].values);
    Profile profile = keeps_tree_ ? std::move(out_.samples()).finish(in_.tree) : std::move(out_).finish();
    profile.metadata = in_.metadata;
    profile.warnings = in_.warnings;
    return profile;
  }

 private:
  FrameId edited(FrameId id, const Edit& edit) {
    const Both<FrameId> copies = {frames_.copy(id), frames_.copy(edit.suffix.empty() ? edit.like : id)};
    const CallTree tree = out_.tree().snapshot();
    Frame frame = tree.frame(copies[0]);
    const Frame& like = tree.frame(copies[1]);
    frame.name = edit.suffix.empty() ? like.name : out_.tree().intern(in_.tree.function_name(id) + edit.suffix);
    frame.system_name = like.system_name;
    frame.file = like.file;
    if (edit.takes_line || frame.line == 0) frame.start_line = like.start_line;
    if (edit.takes_line || frame.line == 0) frame.column = like.column;
    if (edit.takes_line) frame.line = like.line;
    return out_.tree().intern(frame);
  }

  const Profile& in_;
  bool keeps_tree_;
  CallTree empty_;
  ProfileBuilder out_;
  FrameCopier frames_;
  std::vector<LabelSetId> labels_;
  std::vector<uint32_t> rows_;
};

// Several builds may have the same match with the last.
void put_in_order(std::vector<Match>& matches) {
  std::stable_sort(matches.begin(), matches.end(), [](const Match& a, const Match& b) { return a.share > b.share; });
  std::set<Both<std::string>> seen;
  std::erase_if(matches, [&](const Match& match) { return !seen.insert(match.names).second; });
}

}  // namespace

MatchedBuilds match_builds(Profile profile, size_t column, const BuildLabels& labels) {
  std::vector<std::vector<uint32_t>> rows(labels.builds.size() + 1);
  for (uint32_t row = 0; row < profile.samples.size(); ++row)
    rows[labels.build_of_labels[at(profile.samples[row].labels)]].push_back(row);
  std::map<std::string_view, std::vector<uint32_t>> programs;
  for (uint32_t build = 0; build < labels.builds.size(); ++build) {
    if (!rows[build].empty()) programs[labels.builds[build].program].push_back(build);
  }

  const bool may_draw = !has_lines(profile.tree, profile.samples);
  const auto tree_of = [&](uint32_t build) { return plant(profile, profile.columns[column], rows[build], may_draw); };
  MatchedBuilds out;
  std::vector<Edits> edits(rows.size());
  for (const auto& [program, builds] : programs) {
    if (builds.size() < 2) continue;
    Speller speller(tree_of(builds.back()));
    for (size_t i = 0; i + 1 < builds.size(); ++i)
      speller.match(builds[i], labels.builds[builds[i]].name, tree_of(builds[i]), out.matches);
    speller.write_edits(builds.back(), edits);
  }
  put_in_order(out.matches);

  Rewriter rewriter(profile, labels.dropped_keys, out.matches.empty());
  for (size_t build = 0; build < rows.size(); ++build)
    rewriter.add(rows[build], out.matches.empty() ? Edits() : edits[build]);
  out.profile = std::move(rewriter).finish();
  return out;
}

}  // namespace ingle

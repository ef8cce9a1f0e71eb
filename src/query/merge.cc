#include "query/merge.h"

#include <algorithm>

#include "profile/exposure.h"
#include "profile/model_bytes.h"
#include "profile/profile_builder.h"
#include "query/builds.h"
#include "query/labels.h"
#include "store/sums.h"
#include "store/tree_memory.h"

namespace ingle {
namespace {

// About what a view builds from the nodes and frames that a profile's samples use. Counting those takes a pass over the
// tree, so it is 0 if even the whole tree would take less than `negligible`.
uint64_t memory_of_analysis(const Profile& profile, uint64_t negligible) {
  const auto bytes_for = [](uint64_t nodes, uint64_t frames) { return nodes * 40 + frames * 200; };
  const TreeSize size = profile.tree.size();
  if (bytes_for(size.nodes, size.frames) < negligible) return 0;
  std::vector<bool> nodes(size.nodes);
  std::vector<bool> frames(size.frames);
  for (const Sample& sample : profile.samples) {
    for (NodeId id = sample.node; !nodes[at(id)]; id = profile.tree.node(id).parent)
      nodes[at(id)] = frames[at(profile.tree.node(id).frame)] = true;
  }
  return bytes_for(std::count(nodes.begin(), nodes.end(), true), std::count(frames.begin(), frames.end(), true));
}

// Adds vectors up, apart for each tree.
class Merger {
 public:
  Merger(Query& query, std::span<const ProfileType> types, const MergeOptions& options, MemoryLoan& memory)
      : query_(query),
        types_(types),
        keys_(options.labels),
        division_(options.division),
        has_few_labels_(options.match || options.division),
        may_overdraw_(options.may_overdraw),
        memory_(memory) {}

  Status add(const Found& found) {
    sources_.clear();
    for (size_t target = 0; target < types_.size(); ++target) {
      const auto column = types_[target].column_in(found.portion.shape);
      if (column) sources_.push_back({*column, target, query_.weight(found.portion, *column)});
    }
    const auto [entry, is_new] = trees_.try_emplace(found.tree_id, found.tree, types_.size(), keys_);
    OfTree& tree = entry->second;
    if (has_few_labels_) tree.sums.expect_few_labels();
    if (is_new) tree_bytes_ += memory_of_tree(found.tree.size());
    if (found.tree.size().nodes > tree.tree.size().nodes) {
      tree.tree = found.tree;
      tree.sums.grow_to(found.tree.size().nodes);
    }
    const uint64_t bytes_before = std::exchange(tree.bytes, 0);
    INGLE_TRY(tree.sums.add(with_process_labels(found), sources_));
    tree.bytes = tree.sums.memory_bytes();
    bytes_ += tree.bytes - bytes_before;
    return borrow(0);
  }

  // One tree is shared as it is. Several, as of several services, are copied into a new one.
  Result<Profile> finish() && {
    std::vector<SampleType> types;
    std::vector<int64_t> divisors;
    for (const ProfileType& type : types_) {
      types.push_back(type.sample_type);
      INGLE_ASSIGN(divisors.emplace_back(), query_.divisor(type));
    }
    const auto profile_of = [&](OfTree& tree) { return std::move(tree.sums).finish(tree.tree, types, divisors); };
    if (trees_.size() == 1) return ready_for_analysis(profile_of(trees_.begin()->second), 0);
    ProfileBuilder all;
    for (const SampleType& type : types) all.samples().add_column(type, 0);
    uint64_t copied = 0;
    for (; !trees_.empty(); trees_.erase(trees_.begin())) {
      OfTree& tree = trees_.begin()->second;
      INGLE_TRY(query_.deadline().check());
      INGLE_TRY(all.add(profile_of(tree)));
      bytes_ -= tree.bytes;
      copied = memory_of_tree(all.tree().size()) + memory_of_samples(all.samples().size(), types.size());
      INGLE_TRY(borrow(copied));
    }
    return ready_for_analysis(std::move(all).finish(), copied);
  }

 private:
  struct OfTree {
    OfTree(const CallTree& nodes, size_t column_count, const SampleKeys& keys)
        : tree(nodes), labels(keys), sums(nodes.size().nodes, column_count, labels) {}

    CallTree tree;
    KeptLabels labels;
    Sums sums;
    uint64_t bytes = 0;
  };

  // For the sums and `more`. The cache is as large as the queries' pool, and may have dropped trees that are held here.
  Status borrow(uint64_t more) {
    const uint64_t cached = query_.store().query_memory().capacity;
    const uint64_t uncached = trees_.size() > 1 ? tree_bytes_ - std::min(tree_bytes_, cached) : 0;
    return memory_.grow_to(bytes_ + (may_overdraw_ ? 0 : uncached + more));
  }

  Result<Profile> ready_for_analysis(Profile profile, uint64_t copied_bytes) {
    INGLE_TRY(borrow(copied_bytes + memory_of_analysis(profile, query_.store().query_memory().capacity / 4)));
    return profile;
  }

  // A label of the process takes the place of one of that name on its samples.
  Portion with_process_labels(const Found& found) {
    LabelSet own;
    if (division_ && keys_) own.push_back({keys_->at(0), "", division_->number_of(found)});
    for (size_t i = 0; !division_ && keys_ && i < keys_->size(); ++i) {
      if (const std::string_view value = found.process.value((*keys_)[i]); !value.empty())
        own.push_back({(*keys_)[i], std::string(value)});
    }
    Portion portion = found.portion;
    if (own.empty()) return portion;
    groups_.assign(portion.groups.begin(), portion.groups.end());
    label_sets_.assign(groups_.size(), "");
    for (size_t i = 0; i < groups_.size(); ++i) {
      Cursor in(groups_[i].labels);
      LabelSet labels = read_label_set(in);
      std::erase_if(labels,
                    [&](const SampleLabel& label) { return division_ || !found.process.value(label.key).empty(); });
      labels.insert(labels.end(), own.begin(), own.end());
      std::stable_sort(labels.begin(), labels.end(), [](const auto& a, const auto& b) { return a.key < b.key; });
      append_label_set(label_sets_[i], labels);
      groups_[i].labels = label_sets_[i];
    }
    portion.groups = groups_;
    return portion;
  }

  Query& query_;
  std::span<const ProfileType> types_;
  const SampleKeys& keys_;
  const std::optional<Division>& division_;
  bool has_few_labels_;
  bool may_overdraw_;
  MemoryLoan& memory_;
  uint64_t bytes_ = 0;  // Of the sums that have not been copied.
  uint64_t tree_bytes_ = 0;
  std::map<TreeId, OfTree> trees_;
  std::vector<Sums::Source> sources_;
  std::vector<VectorReader::Group> groups_;
  std::vector<std::string> label_sets_;
};

// A profile cannot have two columns of one name, as when a type comes in two units.
std::vector<ProfileType> types_to_merge(const Query& query, bool whole_kind) {
  std::vector<ProfileType> types;
  const auto is_named = [&](const ProfileType& type, const ProfileType& other) {
    return type.sample_type.name == other.sample_type.name;
  };
  for (const ProfileType& type : query.types()) {
    const bool taken = is_named(type, query.type()) || std::any_of(types.begin(), types.end(), [&](const auto& other) {
                         return is_named(type, other);
                       });
    const bool beside = whole_kind && !taken && (type.sample_type.kind == Kind::kGauge || !query.selection().at);
    if (type == query.type() || (beside && type.profile_name == query.type().profile_name)) types.push_back(type);
  }
  if (types.empty()) types.push_back(query.type());
  return types;
}

double exposure_in(const Summary& summary, int64_t divisor) {
  const Coverage& coverage = *summary.coverage;
  if (summary.type.kind != Kind::kGauge) return coverage.covered_seconds;
  return coverage.snapshots ? static_cast<double>(coverage.processes) : coverage.covered_seconds / to_seconds(divisor);
}

Status describe(Query& query, std::span<const ProfileType> types, Merged& merged) {
  Profile& profile = merged.profile;
  INGLE_ASSIGN(const TimeRange time, query.extent(query.type()));
  profile.metadata = {.time = time.from,
                      .duration = time.length(),
                      .period = query.period(),
                      .default_type = query.type().sample_type.name};
  for (size_t i = 0; i < types.size(); ++i) {
    INGLE_ASSIGN(Summary summary, query.summary(types[i]));
    INGLE_ASSIGN(const int64_t divisor, query.divisor(types[i]));
    profile.columns[i].profiles = summary.profiles;
    note_exposure(profile.metadata, profile.columns[i].type, exposure_in(summary, divisor));
    if (i == merged.column_index) merged.summary = std::move(summary);
  }
  profile.warnings = merged.summary.warnings;
  if (query.picks_samples()) merged.summary = narrowed(merged.summary, merged.column().total());
  return {};
}

void apply_filter(const Filter& filter, Merged& merged) {
  const Number before = merged.column().total();
  merged.profile = filtered(std::move(merged.profile), filter);
  merged.summary.warnings = merged.profile.warnings;
  if (merged.column().total() == before) return;
  merged.summary.unfiltered_total = merged.summary.total;
  merged.summary = narrowed(merged.summary, merged.column().total());
}

Result<Merged> add_up(Query& query, const MergeOptions& options) {
  const std::vector<ProfileType> types = types_to_merge(query, options.whole_kind);
  Merged merged{.memory = MemoryLoan(query.store().query_memory())};
  merged.column_index = std::find(types.begin(), types.end(), query.type()) - types.begin();
  Resolution resolution{Grain::kDays, options.detail, options.labels};
  if (const auto& division = options.division) {
    resolution = {division->grain, options.detail};
    if (!division->label.empty()) resolution.labels = std::vector{division->label};
  }
  resolution.addresses = options.addresses;
  Merger merger(query, types, options, merged.memory);
  INGLE_TRY(query.scan(types, resolution, [&](const Found& found) { return merger.add(found); }));
  INGLE_ASSIGN(merged.profile, std::move(merger).finish());
  INGLE_TRY(describe(query, types, merged));
  return merged;
}

Result<Merged> add_up_matched(Query& query, MergeOptions options) {
  const Builds builds(query);
  options.match = !builds.labels().empty();
  if (!options.match) return add_up(query, options);
  std::vector<std::string> keys = options.labels ? *options.labels : sample_label_names(query);
  std::vector<std::string> added = builds.labels();
  std::erase_if(added, [&](const std::string& key) { return std::count(keys.begin(), keys.end(), key) > 0; });
  keys.insert(keys.end(), added.begin(), added.end());
  options.labels = std::move(keys);
  INGLE_ASSIGN(Merged merged, add_up(query, options));
  INGLE_TRY(query.deadline().check());
  BuildLabels labels = builds.in(merged.profile);
  labels.dropped_keys = std::move(added);
  MatchedBuilds matched = match_builds(std::move(merged.profile), merged.column_index, labels);
  merged.profile = std::move(matched.profile);
  merged.matches = std::move(matched.matches);
  return merged;
}

}  // namespace

Result<Merged> merge(Query& query, const MergeOptions& options) {
  INGLE_ASSIGN(Merged merged, options.match ? add_up_matched(query, options) : add_up(query, options));
  if (options.match && !merged.matches) merged.matches.emplace();
  if (!options.filter.empty()) apply_filter(options.filter, merged);
  return merged;
}

}  // namespace ingle

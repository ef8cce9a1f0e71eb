#include "store/rollups.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "profile/label_matcher.h"
#include "profile/model_bytes.h"
#include "store/metric_columns.h"
#include "store/sums.h"

namespace ingle {
namespace {

// Sample labels are rolled up while each has few values, and all together have few combinations.
constexpr size_t kMostValues = 256;
constexpr size_t kMostCombinations = 4096;
constexpr size_t kMostKeys = 64;

// An empty list stands for too many values, and an empty key for too many keys.
void note_value(SampleValues& all, const std::string& key, const std::optional<std::string>& value) {
  const bool has_room = all.size() < kMostKeys || all.contains(key);
  const auto [entry, is_new] = all.try_emplace(has_room ? key : "");
  if (!is_new && entry->second.empty()) return;
  if (value && !entry->first.empty()) entry->second.insert(*value);
  if (!value || entry->second.size() > kMostValues) entry->second.clear();
}

std::vector<std::string> keys_to_keep(const SampleValues& all) {
  std::vector<std::pair<size_t, std::string>> by_count;
  for (const auto& [key, values] : all) {
    if (!values.empty()) by_count.emplace_back(values.size(), key);
  }
  std::sort(by_count.begin(), by_count.end());
  std::vector<std::string> keys;
  size_t combinations = 1;
  for (const auto& [count, key] : by_count) {
    combinations *= count + 1;
    if (combinations > kMostCombinations) break;
    keys.push_back(key);
  }
  return keys;
}

template <class Key>
uint32_t number_of(std::map<Key, uint32_t>& known, Key key) {
  return known.try_emplace(std::move(key), known.size()).first->second;
}

enum Level { kKind, kChosenLabels, kProcess, kLevelCount };

// A roll-up of the new pack that is still in memory.
struct Made {
  std::vector<uint32_t> spans;
  std::string vector;
};

// The spans of the new pack that may become one roll-up.
struct Node {
  std::vector<uint32_t> spans;
  uint64_t profiles = 0;
  bool kept = false;
  std::vector<Node> children;
  std::map<size_t, std::vector<Step>> steps;  // By source: what is not in a child.
  std::vector<const Made*> hours;             // What is in neither.
};

class Maker {
 public:
  Maker(PackFile& file, Index& index, Snapshot& snapshot, std::span<const PackSource> sources, const CallTree& tree,
        TimeRange range, const StoreSettings& settings, Deadline& deadline)
      : file_(file),
        index_(index),
        sources_(sources),
        settings_(settings),
        node_count_(tree.size().nodes),
        options_{.range = range, .sample_keys = index.rolled_up_keys},
        labels_(index.rolled_up_keys),
        sums_(kLevelCount, Sums(node_count_, 0, labels_)) {
    for (const PackSource& source : sources) scanners_.emplace_back(snapshot, *source.part, tree, options_, deadline);
    number_series();
  }

  Status make(Grain grain) {
    std::vector<Node> roots = grow(grain);
    std::vector<Node*> node_of_span(index_.spans.size());
    for (Node& root : roots) claim_spans(root, node_of_span);
    use_hours(node_of_span);
    plan(node_of_span);
    for (const Node& root : roots) {
      for (Sums& sums : sums_) sums.clear(index_.shape_of(root.spans[0]).types.size());
      INGLE_TRY(add_up(root, kKind, grain));
    }
    return {};
  }

 private:
  using Key = std::array<uint32_t, kLevelCount>;

  void number_series() {
    std::map<std::pair<std::string, std::vector<SampleType>>, uint32_t> kinds;
    std::map<std::vector<std::string_view>, uint32_t> groups;
    for (const auto& [process, shape] : index_.series) {
      std::vector<std::string_view> chosen;
      for (const std::string& name : settings_.rollup_labels) chosen.push_back(index_.processes.value(process, name));
      keys_.push_back({number_of(kinds, {index_.shapes[shape].name, index_.shapes[shape].types}),
                       number_of(groups, chosen), process});
    }
  }

  // The roots and children that are kept, or that hold one that is.
  std::vector<Node> grow(Grain grain) {
    std::map<Nanos, std::vector<uint32_t>> by_time;
    for (uint32_t span = 0; span < index_.spans.size(); ++span) {
      if (!holds_metrics(index_.shape_of(span)))
        by_time[grain == Grain::kHours ? index_.hour_of(span) : 0].push_back(span);
    }
    std::vector<Node> roots;
    for (const auto& [time, spans] : by_time) {
      for (Node& root : split(spans, kKind, grain)) roots.push_back(std::move(root));
    }
    return roots;
  }

  std::vector<Node> split(const std::vector<uint32_t>& spans, int level, Grain grain) {
    std::map<uint32_t, Node> by_key;
    for (const uint32_t span : spans) {
      Node& node = by_key[keys_[index_.spans[span].series][level]];
      node.spans.push_back(span);
      node.profiles += index_.digests[span].profiles;
    }
    std::vector<Node> nodes;
    for (auto& [key, node] : by_key) {
      if (!is_worth_it(node, level, grain)) continue;
      node.kept = level == kKind || by_key.size() > 1;
      if (level + 1 < kLevelCount) node.children = split(node.spans, level + 1, grain);
      if (node.kept || !node.children.empty()) nodes.push_back(std::move(node));
    }
    return nodes;
  }

  // A roll-up of n profiles is about the square root of n times the size of one, so small ones cost much and save
  // little.
  bool is_worth_it(const Node& node, int level, Grain grain) const {
    const uint64_t multiple = level == kKind ? 1 : grain == Grain::kHours ? 6 : 3;
    if (node.profiles < multiple * settings_.rollup_profiles) return false;
    std::set<Nanos> hours;
    for (const uint32_t span : node.spans) hours.insert(index_.hour_of(span));
    return grain == Grain::kHours || hours.size() > (level == kKind ? 1 : 2);
  }

  static void claim_spans(Node& node, std::vector<Node*>& node_of_span) {
    for (const uint32_t span : node.spans) node_of_span[span] = &node;
    for (Node& child : node.children) claim_spans(child, node_of_span);
  }

  // An hour's roll-up stands for its spans if they are all in one node.
  void use_hours(std::vector<Node*>& node_of_span) const {
    for (auto hour = hours_.rbegin(); hour != hours_.rend(); ++hour) {
      Node* node = node_of_span[hour->spans[0]];
      const auto is_in_node = [&](uint32_t span) { return node_of_span[span] == node; };
      if (node == nullptr || !std::all_of(hour->spans.begin(), hour->spans.end(), is_in_node)) continue;
      node->hours.push_back(&*hour);
      for (const uint32_t span : hour->spans) node_of_span[span] = nullptr;
    }
  }

  void plan(const std::vector<Node*>& node_of_span) {
    for (size_t source = 0; source < sources_.size(); ++source) {
      const std::vector<uint32_t>& new_spans = sources_[source].new_spans;
      std::map<Node*, uint32_t> numbers;
      std::vector<uint32_t> groups(new_spans.size(), kLeftOut);
      for (size_t span = 0; span < groups.size(); ++span) {
        Node* node = new_spans[span] == kLeftOut ? nullptr : node_of_span[new_spans[span]];
        if (node != nullptr) groups[span] = number_of(numbers, node);
      }
      for (const Step& step : plan_scan(*sources_[source].part->index, groups, options_)) {
        node_of_span[new_spans[step.span]]->steps[source].push_back(step);
      }
    }
  }

  Status add_up(const Node& node, int level, Grain grain) {
    Sums& sums = sums_[level];
    for (const Node& child : node.children) {
      INGLE_TRY(add_up(child, level + 1, grain));
      sums.take(sums_[level + 1]);
    }
    const auto add = [&](const Portion& portion) {
      std::vector<Sums::Source> columns;
      for (size_t column = 0; column < portion.shape.types.size(); ++column)
        columns.push_back({column, column, portion.weight(column)});
      return sums.add(portion, columns);
    };
    for (const auto& [source, steps] : node.steps) {
      prefetch_steps(*sources_[source].part, steps);
      for (const Step& step : steps) INGLE_TRY(scanners_[source].take(step, add));
    }
    for (const Made* hour : node.hours) {
      INGLE_TRY(vector_.open(hour->vector, node_count_));
      INGLE_TRY(add({Step(), index_.shape_of(hour->spans[0]), nullptr, vector_, vector_.nodes(), vector_.groups()}));
    }
    if (!node.kept) return {};
    std::string vector = sums.encode();
    // A pack has roll-ups of its own to make the day's from, but the head would be read a second time.
    if (grain == Grain::kHours && !sources_[0].part->pack) hours_.push_back({node.spans, vector});
    INGLE_ASSIGN(const Piece piece, file_.add_piece(std::move(vector)));
    index_.rollups.push_back({node.spans, piece});
    return {};
  }

  PackFile& file_;
  Index& index_;
  std::span<const PackSource> sources_;
  const StoreSettings& settings_;
  uint32_t node_count_;
  ScanOptions options_;
  KeptLabels labels_;
  std::vector<Sums> sums_;  // One for each level.
  std::vector<Scanner> scanners_;
  std::vector<Key> keys_;    // By series.
  std::vector<Made> hours_;  // Children before their parents.
  VectorReader vector_;
};

}  // namespace

Status note_sample_values(SampleValues& values, std::string_view vector) {
  VectorReader reader;
  INGLE_TRY(reader.open_groups(vector));
  for (const VectorReader::Group& group : reader.groups()) {
    Cursor in(group.labels);
    for (const SampleLabel& label : read_label_set(in)) note_value(values, label.key, label_text(label));
  }
  return {};
}

void note_sample_values(SampleValues& values, const SampleValues& more) {
  for (const auto& [key, texts] : more) {
    if (texts.empty()) note_value(values, key, std::nullopt);
    for (const std::string& text : texts) note_value(values, key, text);
  }
}

Status add_rollups(PackFile& file, Index& index, Snapshot& snapshot, std::span<const PackSource> sources,
                   TimeRange range, const StoreSettings& settings, Deadline& deadline) {
  index.rolled_up_keys = keys_to_keep(index.sample_values);
  INGLE_ASSIGN(const StoredTree functions, snapshot.tree(sources[0].part->trees.ids.functions));
  Maker maker(file, index, snapshot, sources, functions.tree, range, settings, deadline);
  INGLE_TRY(maker.make(Grain::kHours));
  INGLE_TRY(maker.make(Grain::kDays));
  std::stable_sort(index.rollups.begin(), index.rollups.end(),
                   [](const Rollup& a, const Rollup& b) { return a.spans.size() > b.spans.size(); });
  return {};
}

}  // namespace ingle

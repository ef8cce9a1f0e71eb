#include "query/leak_reader.h"

#include <algorithm>

#include "profile/model_bytes.h"
#include "query/readings.h"

namespace ingle {
namespace {

std::optional<size_t> counter_named(const Shape& shape, std::string_view name) {
  for (size_t column = 0; column < shape.types.size(); ++column) {
    if (shape.types[column].name == name && shape.types[column].kind == Kind::kCounter) return column;
  }
  return std::nullopt;
}

// The counter of what the gauge holds.
std::optional<size_t> allocations_in(const Shape& shape, const SampleType& held) {
  constexpr std::string_view kPrefix = "inuse_";
  return held.name.starts_with(kPrefix) ? counter_named(shape, "alloc_" + held.name.substr(kPrefix.size()))
                                        : std::nullopt;
}

Result<std::vector<double>> column_of(const Portion& portion, size_t column) {
  INGLE_ASSIGN(const Amounts* amounts, portion.vector.column(column));
  return std::visit([](const auto& list) { return std::vector<double>(list.begin(), list.end()); }, *amounts);
}

class HourlyRates {
 public:
  void add(Nanos time, double amount, double seconds) {
    auto& [amounts, all_seconds] = hours_[round_down(time, kHour)];
    amounts += amount;
    all_seconds += seconds;
  }

  std::vector<leaks::Point> points() const {
    std::vector<leaks::Point> points;
    points.reserve(hours_.size());
    for (const auto& [hour, sums] : hours_)
      points.push_back({leaks::to_hours(hour + kHour / 2), sums.first / sums.second});
    return points;
  }

  bool empty() const { return hours_.empty(); }

 private:
  std::map<Nanos, std::pair<double, double>> hours_;
};

}  // namespace

Result<leaks::Watched> LeakReader::read(const Slices& slices) {
  INGLE_ASSIGN(const std::vector<Listed> listed, list(slices));
  std::vector<leaks::Glance> glances;
  glances.reserve(listed.size());
  for (const Listed& profile : listed) glances.push_back(profile.glance);
  std::vector<Listed> picked;
  for (const size_t index : leaks::pick_snapshots(glances, most_snapshots_)) picked.push_back(listed[index]);

  const MatchedProcess& process = query_.matches().processes[slices[0]->process];
  leaks::Watched watched{process.table->labels(process.id), {}, leaks::ends_of_gaps(glances), load_of(slices, listed)};
  INGLE_TRY(read_picked(picked, watched));
  return watched;
}

Result<std::vector<LeakReader::Listed>> LeakReader::list(const Slices& slices) {
  std::vector<Listed> listed;
  RowReader reader(query_.parts(), query_.range());
  for (const Slice* slice : slices) {
    const std::optional<size_t> column = type_.column_in(shape_of(*slice));
    if (!column) continue;
    const std::optional<size_t> allocations = allocations_in(shape_of(*slice), type_.sample_type);
    INGLE_TRY(query_.deadline().check());
    INGLE_ASSIGN(const std::span<const ProfileRow> rows, reader.rows(*slice));
    for (const ProfileRow& row : rows) {
      const double rate = allocations ? as_double(total_in(row, *allocations)) / to_seconds(row.timing.duration) : 0;
      listed.push_back({{row.timing.start, as_double(total_in(row, *column))}, slice, row.body_hash, rate});
    }
  }
  std::sort(listed.begin(), listed.end(), [](const Listed& a, const Listed& b) {
    return std::pair(a.glance.time, a.body_hash) < std::pair(b.glance.time, b.body_hash);
  });
  return listed;
}

Status LeakReader::read_picked(std::span<const Listed> picked, leaks::Watched& watched) {
  const ScanOptions options{query_.range(), Grain::kProfiles, Detail::kLines};
  std::optional<Scanner> scanner;
  Tree* tree = nullptr;
  bool was_fresh = true;
  for (size_t next = 0; next < picked.size();) {
    const size_t first = next;
    const Slice& slice = *picked[first].slice;
    if (first == 0 || picked[first - 1].slice->part != slice.part) {
      INGLE_ASSIGN(tree, tree_of(query_.parts()[slice.part]));
      scanner.emplace(query_.snapshot(), query_.parts()[slice.part], tree->stored, options, query_.deadline());
    }
    const auto is_next = [&](uint32_t /*span*/, const ProfileRow& row) {
      return next < picked.size() && picked[next].slice == &slice && picked[next].glance.time == row.timing.start &&
             picked[next].body_hash == row.body_hash;
    };
    const auto add = [&](const Portion& portion) -> Status {
      leaks::Holdings holdings{picked[next++].glance.time};
      INGLE_ASSIGN(const bool is_fresh,
                   add_holdings(portion, query_.matches().processes[slice.process], *tree, holdings));
      if (is_fresh && !was_fresh) watched.doubts.push_back(holdings.time);
      was_fresh = is_fresh;
      if (!holdings.stacks.empty()) watched.snapshots.push_back(std::move(holdings));
      return {};
    };
    INGLE_TRY(scanner->take({0, slice.span}, add, is_next));
    if (next == first) return damaged("a listing");
  }
  return {};
}

// Returns whether all that is held was allocated since the profile before, as it is after a restart.
Result<bool> LeakReader::add_holdings(const Portion& portion, const MatchedProcess& process, Tree& tree,
                                      leaks::Holdings& holdings) {
  INGLE_ASSIGN(const std::vector<double> held, column_of(portion, *type_.column_in(portion.shape)));
  std::vector<double> allocated;
  if (const std::optional<size_t> column = allocations_in(portion.shape, type_.sample_type)) {
    INGLE_ASSIGN(allocated, column_of(portion, *column));
  }
  bool is_fresh = !allocated.empty();
  for (const VectorReader::Group& group : portion.groups) {
    if (!lets_through(group.labels, process)) continue;
    for (size_t row = group.begin; row < group.end; ++row) {
      if (!(held[row] > 0)) continue;
      const NodeId node = portion.nodes[row];
      holdings.stacks.push_back({tree.importer.stack_at(tree.named ? tree.named->images[at(node)] : node), held[row]});
      is_fresh = is_fresh && allocated[row] >= 0.99 * held[row];
    }
  }
  return is_fresh;
}

Result<LeakReader::Tree*> LeakReader::tree_of(const Part& part) {
  const TreeId id = part.trees.ids.lines;
  if (const auto known = trees_.find(id); known != trees_.end()) return &known->second;
  INGLE_ASSIGN(const StoredTree stored, query_.snapshot().tree(id));
  std::optional<NamedTree> named;
  if (TreeNamer* namer = query_.store().namer(); namer != nullptr && stored.tree.size().mappings > 1) {
    INGLE_ASSIGN(named, namer->name(part.trees.service.tenant, {id, stored.era}, stored.tree, Detail::kLines,
                                    query_.deadline()));
  }
  return &trees_.emplace(id, Tree{stored.tree, named, {holders_, named ? named->tree : stored.tree}}).first->second;
}

bool LeakReader::lets_through(std::string_view sample_labels, const MatchedProcess& process) const {
  if (process.sample_matchers == 0) return true;
  Cursor in(sample_labels);
  const LabelSet labels = read_label_set(in);
  const std::vector<LabelMatcher>& matchers = query_.selection().selector.matchers;
  for (size_t i = 0; i < matchers.size(); ++i) {
    if ((process.sample_matchers >> i & 1) != 0 && !matchers[i].matches(labels)) return false;
  }
  return true;
}

// Requests, or else CPU, or else allocations. Allocations that hardly ever fall were not subtracted, and tell the age.
std::vector<leaks::Point> LeakReader::load_of(const Slices& slices, std::span<const Listed> listed) const {
  HourlyRates requests;
  HourlyRates cpu;
  for (const Slice* slice : slices) {
    const Digest& digest = slice->digest();
    if (const RequestCounts counts = slice->requests(); counts.profiles > 0) {
      requests.add(digest.first_start, static_cast<double>(counts.sum),
                   to_seconds(digest.durations) * counts.profiles / digest.profiles);
    }
    if (const std::optional<size_t> column = counter_named(shape_of(*slice), "cpu"))
      cpu.add(digest.first_start, slice->digests->amount(digest, *column).rounded(), to_seconds(digest.durations));
  }
  if (!requests.empty()) return requests.points();
  if (!cpu.empty()) return cpu.points();
  HourlyRates allocations;
  size_t falls = 0;
  for (size_t i = 0; i < listed.size(); ++i) {
    allocations.add(listed[i].glance.time, listed[i].allocation_rate, 1);
    falls += i > 0 && listed[i].allocation_rate < listed[i - 1].allocation_rate ? 1 : 0;
  }
  return 10 * falls > listed.size() ? allocations.points() : std::vector<leaks::Point>();
}

}  // namespace ingle

#include "store/verify.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/hash.h"
#include "store/metric_columns.h"
#include "store/sums.h"

namespace ingle {
namespace {

// Stands for a column of a vector, and adds up as vectors do. `mixed` weights each value by a hash of its stack and
// labels, so it differs if a value has moved.
struct Print {
  double total = 0;
  double magnitude = 0;
  uint64_t mixed = 0;
  bool exact = true;  // Fractions round, so `mixed` says nothing of them.

  void add(const Print& other) {
    total += other.total;
    magnitude += other.magnitude;
    mixed += other.mixed;
    exact &= other.exact;
  }

  bool has_total(double other) const { return std::abs(total - other) <= 1e-9 * magnitude; }
  bool equals(const Print& other) const {
    return has_total(other.total) && (!exact || !other.exact || mixed == other.mixed);
  }
};

using Prints = std::vector<Print>;  // By column.

template <class V>
void add_values(Print& print, const std::vector<V>& values, const Portion& portion, int64_t weight,
                KeptLabels& labels) {
  print.exact &= !std::is_floating_point_v<V>;
  for (const VectorReader::Group& group : portion.groups) {
    const LabelSetId kept = labels.id_of(group.labels);
    for (size_t i = group.begin; i < group.end; ++i) {
      const double value = static_cast<double>(values[i]) * static_cast<double>(weight);
      print.total += value;
      print.magnitude += std::abs(value);
      if constexpr (!std::is_floating_point_v<V>) {
        print.mixed += static_cast<uint64_t>(values[i]) * weight * (hash_words(at(portion.nodes[i]), at(kept)) | 1);
      }
    }
  }
}

Result<Prints> prints_of(Scanner& scanner, const Step& step, size_t column_count, KeptLabels& labels) {
  Prints prints(column_count);
  INGLE_TRY(scanner.take(step, [&](const Portion& portion) -> Status {
    for (size_t column = 0; column < column_count; ++column) {
      INGLE_ASSIGN(const Amounts* amounts, portion.vector.column(column));
      std::visit(
          [&](const auto& values) { add_values(prints[column], values, portion, portion.weight(column), labels); },
          *amounts);
    }
    return {};
  }));
  return prints;
}

// What no vector vouches for: the totals of metrics, and the counts of requests.
Status verify_listing(PartReader& reader, const Index& index, uint32_t span) {
  const Shape& shape = index.shape_of(span);
  INGLE_ASSIGN(const std::span<const ProfileRow> rows, reader.profiles(span, holds_metrics(shape)));
  Digests anew;
  INGLE_TRY(anew.add(rows, shape));
  for (size_t column = 0; column < shape.types.size(); ++column) {
    const double total = index.digests.amount(index.digests[span], column).rounded();
    if (std::abs(anew.amount(anew[0], column).rounded() - total) > 1e-9 * std::abs(total))
      return damaged("the total of a profile");
  }
  const RequestCounts counts = index.digests.requests(span);
  if (anew.requests(0).profiles != counts.profiles || anew.requests(0).sum != counts.sum)
    return damaged("a count of requests");
  return {};
}

Status verify_part(Snapshot& snapshot, const Part& part, Soundness& verdict) {
  const Index& index = *part.index;
  INGLE_ASSIGN(const StoredTree functions, snapshot.tree(part.trees.ids.functions));
  const ScanOptions everything;
  Deadline never;
  Scanner scanner(snapshot, part, functions.tree, everything, never);
  KeptLabels labels(index.rolled_up_keys);

  std::vector<uint32_t> all_spans(index.spans.size());
  std::iota(all_spans.begin(), all_spans.end(), 0);
  prefetch_spans(part, all_spans);
  std::vector<Prints> of_spans(index.spans.size());
  INGLE_ASSIGN(const std::unique_ptr<PartReader> reader, part.open());
  for (uint32_t span = 0; span < of_spans.size(); ++span) {
    INGLE_TRY(verify_listing(*reader, index, span));
    if (holds_metrics(index.shape_of(span))) continue;
    INGLE_ASSIGN(of_spans[span], prints_of(scanner, {0, span}, index.shape_of(span).types.size(), labels));
    for (size_t column = 0; column < of_spans[span].size(); ++column) {
      if (!of_spans[span][column].has_total(index.digests.amount(index.digests[span], column).rounded()))
        return damaged("the total of a profile");
    }
    verdict.profiles += index.digests[span].profiles;
  }
  for (const Rollup& rollup : index.rollups) {
    INGLE_ASSIGN(const Prints stored,
                 prints_of(scanner, {0, rollup.spans[0], &rollup}, of_spans[rollup.spans[0]].size(), labels));
    for (size_t column = 0; column < stored.size(); ++column) {
      Print sum;
      for (const uint32_t span : rollup.spans) sum.add(of_spans[span].at(column));
      if (!sum.equals(stored[column])) return damaged("a roll-up");
    }
    ++verdict.rollups;
  }
  return {};
}

// A failure that is no damage ends the check.
Status check(Snapshot& snapshot, const Result<Part>& part, const std::string& name, Soundness& verdict) {
  Status status = part ? verify_part(snapshot, *part, verdict) : Failure(part.error());
  if (status || status.error().fault != Fault::kInternal) return status;
  const std::string& message = status.error().message;
  verdict.faults.push_back(message.find(name) != std::string::npos ? message : name + ": " + message);
  return {};
}

}  // namespace

Result<Soundness> verify(Snapshot& snapshot, const std::function<void(uint64_t, uint64_t)>& progress) {
  Soundness verdict;
  INGLE_ASSIGN(const std::vector<TreeRow> all_trees, snapshot.catalog().trees({}));
  INGLE_ASSIGN(const std::vector<PackRow> packs, snapshot.catalog().all_packs());
  uint64_t bytes = 0;
  uint64_t done = 0;
  for (const PackRow& pack : packs) bytes += pack.bytes;
  for (const TreeRow& trees : all_trees) {
    INGLE_TRY(verify_trees(snapshot, trees, verdict, [&](const PackRow& pack) {
      if (progress) progress(done += pack.bytes, bytes);
    }));
  }
  verify_listing_of_packs(all_trees, packs, verdict);
  return verdict;
}

void verify_listing_of_packs(const std::vector<TreeRow>& trees, const std::vector<PackRow>& packs, Soundness& verdict) {
  std::set<TreeId> known;
  for (const TreeRow& row : trees) known.insert(row.ids.lines);
  if (std::any_of(packs.begin(), packs.end(), [&](const PackRow& pack) { return !known.contains(pack.lines); }))
    verdict.faults.emplace_back("the catalog lists a pack whose tree is gone");
}

Status verify_trees(Snapshot& snapshot, const TreeRow& trees, Soundness& verdict,
                    const std::function<void(const PackRow&)>& on_checked) {
  INGLE_TRY(check(snapshot, head_part(snapshot.catalog(), trees, {0, kMaxTime}), "the catalog", verdict));
  INGLE_ASSIGN(const std::vector<PackRow> packs, snapshot.catalog().packs(trees.ids.lines, {}, {0, kMaxTime}));
  for (const PackRow& pack : packs) {
    INGLE_TRY(check(snapshot, snapshot.pack_part(trees, pack), pack.name, verdict));
    ++verdict.packs;
    on_checked(pack);
  }
  return {};
}

Status verify_pack(Snapshot& snapshot, const TreeRow& trees, const PackRow& pack) {
  Soundness verdict;
  INGLE_TRY(check(snapshot, snapshot.pack_part(trees, pack), pack.name, verdict));
  return verdict.faults.empty() ? Status() : fail(Fault::kInternal, verdict.faults.front());
}

}  // namespace ingle

// What the store needs of a database. A catalog keeps opaque bytes under a few keys; their formats are the store's.
// Several processes may share one, so nothing above it assumes that it is the only writer.
//
// A profile is in exactly one place: in the head, which is the catalog's own rows, or in a pack that the catalog lists.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "profile/series.h"

namespace ingle {

namespace sql {
class Connection;
}

enum class TreeId : int64_t {};
enum class PinId : int64_t {};
inline constexpr PinId kNoPin{0};

struct ServiceKey {
  std::string tenant;
  std::string name;

  auto operator<=>(const ServiceKey&) const = default;
};

// Profiles refer to the nodes of a line tree, and each of those to a node of one function tree.
struct TreePair {
  TreeId lines{};
  TreeId functions{};
};

struct TreeRow {
  TreePair ids;
  ServiceKey service;
  Nanos functions_created = 0;
};

// A tree is stored as a log of segments, numbered from 0. One row may stand for a run of them.
struct SegmentRow {
  uint64_t first = 0;
  uint64_t last = 0;
  std::string_view content;
};

// The owner of the row says how long the views last.
struct ProfileRow {
  Timing timing;
  uint64_t body_hash = 0;
  std::optional<int64_t> requests;  // Served in the profile's time, where the sender counts them.
  std::string_view totals;          // One number for each sample type.
  std::string_view vector;
};

struct HeadRow {
  int64_t id = 0;
  std::string_view series;  // Its description.
  ProfileRow profile;
};

struct HeadVector {
  int64_t id = 0;
  std::string_view vector;
};

struct HeadCount {
  TreeId lines{};
  uint64_t profiles = 0;
  uint64_t outside = 0;  // Those that start outside the range that was given.
};

// An immutable file of profiles that share a line tree and a day.
struct PackRow {
  std::string name;
  TreeId lines{};
  PinId pin = kNoPin;  // A pin's packs are copies, which only a query of that pin sees.
  Nanos first_start = 0;
  Nanos last_start = 0;
  uint64_t profiles = 0;
  uint64_t bytes = 0;
};

struct PinRow {
  PinId id{};
  std::string tenant;
  std::string name;
  std::string selector;
  TimeRange range;
  Nanos created = 0;
};

// What stays of a service's expired profiles. A day may have several rows, which add up.
struct ArchiveRow {
  ServiceKey service;
  Nanos day = 0;
  std::string_view content;
};

template <class Row>
using Visit = std::function<Status(const Row&)>;  // The row's views last until it returns.

// For rows without views.
template <class Row>
Visit<Row> append_to(std::vector<Row>& rows) {
  return [&rows](const Row& row) {
    rows.push_back(row);
    return Status();
  };
}

std::vector<TreeId> line_trees_of(std::span<const TreeRow> trees);

// One consistent view of all that was committed before it was opened. For one thread.
class CatalogReader {
 public:
  virtual ~CatalogReader() = default;

  // A database may lose its last commits in a failover, and then use their ids again. So an id, and whatever is kept in
  // memory under one, holds only in the era that it was read in.
  virtual uint64_t era() const = 0;

  // Saves round trips: a call with a visitor that `ask` makes may return at once, and be answered by the time that this
  // returns. The order is kept. What the visitors refer to must last until then.
  virtual Status together(const std::function<Status()>& ask) = 0;

  // By id. An empty tenant or name means all.
  virtual Status scan_trees(const ServiceKey& service, const Visit<TreeRow>& visit) = 0;
  Result<std::vector<TreeRow>> trees(const ServiceKey& service);

  // The rows that hold the segments from number `first` on, in order.
  virtual Status read_segments(TreeId tree, uint64_t first, const Visit<SegmentRow>& visit) = 0;

  // The head's profiles that start in `range`, by start, and without their vectors.
  virtual Status scan_head(TreeId lines, TimeRange range, const Visit<HeadRow>& visit) = 0;
  virtual Status read_head_vectors(std::span<const int64_t> ids, const Visit<HeadVector>& visit) = 0;  // In any order.
  virtual Result<std::vector<HeadCount>> count_head(TimeRange range) = 0;

  // Those whose first and last start leave room for a profile in `range`, by their first start. No `pin` means any.
  virtual Status scan_packs(std::span<const TreeId> lines, std::optional<PinId> pin, TimeRange range,
                            const Visit<PackRow>& visit) = 0;
  Result<std::vector<PackRow>> packs(TreeId lines, std::optional<PinId> pin, TimeRange range);
  virtual Result<std::vector<PackRow>> all_packs() = 0;

  virtual Result<std::vector<PinRow>> pins(std::string_view tenant) = 0;

  // The rows whose day starts in `range`, by day. An empty service name means all.
  virtual Status scan_archive(const ServiceKey& service, TimeRange range, const Visit<ArchiveRow>& visit) = 0;

  // Profiles that start before this may have been dropped to save space.
  virtual Result<Nanos> horizon() = 0;
};

// One transaction, which sees its own changes. Destroying it before a successful commit() undoes all of it.
// For one thread. Removing what is not there fails, since it means that another writer has done the same work.
// It is no snapshot: each call sees what other writers have committed by then. A change may be put off, and then a
// later call reports its failure, commit() at the latest.
class CatalogWriter : public CatalogReader {
 public:
  // For statements on other tables that must commit with these.
  virtual sql::Connection& connection() = 0;

  // No other writer can change the service's trees, or add profiles to them, until this transaction ends. Lock several
  // in sorted order, so that writers on several machines cannot wait for each other in a circle.
  virtual Status lock_service(const ServiceKey& service) = 0;

  // That, and the service's trees by id.
  Result<std::vector<TreeRow>> lock_trees(const ServiceKey& service);

  // For a change that rests on ids from a reader of that era.
  Status check_era(uint64_t read_in) const;

  // Adds a line tree over that function tree, or over a new one.
  virtual Result<TreeRow> add_trees(const ServiceKey& service, std::optional<TreeId> functions, Nanos now) = 0;

  // Replaces the rows from its first number on.
  virtual Status write_segment(TreeId tree, const SegmentRow& segment) = 0;

  // Removes the trees that no profile refers to. It locks their services.
  virtual Status remove_unused_trees() = 0;

  // Series, start and body hash identify a profile. Visits the id of such a row, if one of those trees has it.
  virtual Status find_in_head(std::span<const TreeId> lines, const HeadRow& row, const Visit<int64_t>& visit) = 0;
  virtual Status add_to_head(TreeId lines, const HeadRow& row) = 0;
  virtual Status remove_from_head(std::span<const int64_t> ids) = 0;

  virtual Status add_pack(const PackRow& pack) = 0;
  virtual Status remove_pack(std::string_view name) = 0;

  virtual Result<PinId> add_pin(const PinRow& pin) = 0;  // A name that is taken is a kUsage failure.
  virtual Status remove_pin(PinId pin) = 0;              // With its packs.

  virtual Status add_to_archive(const ArchiveRow& row) = 0;
  virtual Status remove_archive_before(Nanos day) = 0;

  virtual Status raise_horizon(Nanos horizon) = 0;

  // On success, everything is on disk and visible to new readers.
  virtual Status commit() = 0;
};

// Thread-safe. It must outlive its readers and writers.
class Catalog {
 public:
  virtual ~Catalog() = default;

  virtual Result<std::unique_ptr<CatalogReader>> read() = 0;
  virtual Result<std::unique_ptr<CatalogWriter>> write() = 0;

  // Gives the room of what was removed back to the disk, as far as that can be done without keeping anyone waiting.
  virtual Status shrink() = 0;

  virtual uint64_t disk_bytes() = 0;

  // One question, in a transaction of its own.
  template <class Ask>
  auto ask(Ask question) -> std::invoke_result_t<Ask, CatalogReader&> {
    INGLE_ASSIGN(const std::unique_ptr<CatalogReader> reader, read());
    return question(*reader);
  }
};

}  // namespace ingle

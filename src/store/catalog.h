// What the store needs of a database. A catalog keeps opaque bytes under a few keys; their formats are the store's.
// Several processes may share one, so nothing above it assumes that it is the only writer.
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

enum class SeriesId : int64_t {};
enum class TreeId : int64_t {};

// Profiles refer to the nodes of a line tree, and each of those to a node of one function tree.
struct TreePair {
  TreeId lines{};
  TreeId functions{};
};

struct SeriesRow {
  SeriesId id{};
  std::string description;
};

// In a scan, the views last until the visitor returns.
struct ProfileRow {
  SeriesId series{};
  Timing timing;
  uint64_t body_hash = 0;
  std::optional<int64_t> requests;  // Served in the profile's time, where the sender counts them.
  TreePair trees;
  std::string_view totals;
  std::string_view vector;
};

// A tree is stored as a log of segments, numbered from 0. An item's id is its position in the log.
class TreeLog {
 public:
  virtual ~TreeLog() = default;

  // Visits the segments from number `first` on, in order.
  virtual Status read_segments(TreeId tree, uint64_t first, const std::function<Status(std::string_view)>& visit) = 0;
};

// One consistent view of all that was committed before it was opened. For one thread.
class CatalogReader : public TreeLog {
 public:
  enum class Parts { kTotals, kTotalsAndVector };

  // The series with a profile that starts in `range`. An empty `service` means all.
  virtual Result<std::vector<SeriesRow>> list_series(std::string_view tenant, std::string_view service,
                                                     TimeRange range) = 0;

  // Visits the profiles that start in `range`, by series and then by start. The visitor may read segments.
  virtual Status scan(std::span<const SeriesId> series, TimeRange range, Parts parts,
                      const std::function<Status(const ProfileRow&)>& visit) = 0;
};

// One transaction. Destroying it before a successful commit() undoes all of it. For one thread.
class CatalogWriter : public TreeLog {
 public:
  // The trees that the service's new profiles go to, made on first use. No other writer can append to them until
  // this transaction ends.
  virtual Result<TreePair> lock_trees(std::string_view tenant, std::string_view service) = 0;
  virtual Status append_segment(TreeId tree, uint64_t number, std::string_view segment) = 0;

  // Finds or adds a series.
  virtual Result<SeriesId> series(std::string_view tenant, std::string_view service, std::string_view description) = 0;

  // Series, start and body hash identify a profile.
  virtual Result<bool> has_profile(SeriesId series, Nanos start, uint64_t body_hash) = 0;
  virtual Status add_profile(const ProfileRow& row) = 0;

  // On success, everything is on disk and visible to new readers.
  virtual Status commit() = 0;
};

// Thread-safe. It must outlive its readers and writers.
class Catalog {
 public:
  virtual ~Catalog() = default;

  virtual Result<std::unique_ptr<CatalogReader>> read() = 0;
  virtual Result<std::unique_ptr<CatalogWriter>> write() = 0;
};

}  // namespace ingle

// Reads stored snapshots for the search for leaks, one process at a time.
#pragma once

#include <map>

#include "compare/leaks/watched.h"
#include "query/query.h"

namespace ingle {

// Roll-ups are averages, and have no lines. So this picks single profiles by their totals, and decodes only those.
class LeakReader {
 public:
  using Slices = std::vector<const Slice*>;

  // Both must outlive it.
  LeakReader(Query& query, ProfileType type, leaks::Holders& holders, size_t most_snapshots)
      : query_(query), type_(std::move(type)), holders_(holders), most_snapshots_(most_snapshots) {}

  // `slices` are all those of one process, whatever their type. Some have the reader's.
  Result<leaks::Watched> read(const Slices& slices);

 private:
  struct Listed {
    leaks::Glance glance;
    const Slice* slice = nullptr;
    uint64_t body_hash = 0;
    double allocation_rate = 0;
  };

  struct Tree {
    CallTree stored;
    std::optional<NamedTree> named;
    leaks::Holders::Importer importer;
  };

  Result<std::vector<Listed>> list(const Slices& slices);
  Status read_picked(std::span<const Listed> picked, leaks::Watched& watched);
  Result<bool> add_holdings(const Portion& portion, const MatchedProcess& process, Tree& tree,
                            leaks::Holdings& holdings);
  Result<Tree*> tree_of(const Part& part);
  bool lets_through(std::string_view sample_labels, const MatchedProcess& process) const;
  std::vector<leaks::Point> load_of(const Slices& slices, std::span<const Listed> listed) const;
  const Shape& shape_of(const Slice& slice) const { return *query_.matches().shapes[slice.shape]; }

  Query& query_;
  ProfileType type_;
  leaks::Holders& holders_;
  size_t most_snapshots_;
  std::map<TreeId, Tree> trees_;
};

}  // namespace ingle

// Heap and goroutine snapshots from files and live endpoints, gathered for a search for leaks.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "compare/leaks/search.h"

namespace ingle {

class SnapshotSet {
 public:
  // `type` is the sample type to search, or empty for the usual ones. `interval` is the time between files that tell
  // none, or 0 if it is not known.
  SnapshotSet(std::string type, Nanos interval) : type_(std::move(type)), interval_(interval) {}

  // `modified` is the file's own time, or 0. Both fail if the profile has nothing that is held.
  Status add_file(const std::string& path, Nanos modified, const Profile& profile);
  Status add_live(const std::string& address, Nanos time, const Profile& profile);

  Result<LeakReport> search() &&;

 private:
  struct Taken {
    std::string name;
    bool is_live = false;
    Nanos stamp = 0;
    Nanos modified = 0;
    double allocated = 0;  // Since the start of its process, if the profile counts that.
    leaks::Holdings holdings;
  };

  struct Pile {
    explicit Pile(const SampleType& type) : holders(leaks::is_of_goroutines(type)) {}

    leaks::Holders holders;
    std::vector<Taken> snapshots;
  };

  Status add(Taken taken, const Profile& profile);
  Result<std::pair<const Column*, SampleType>> column_to_search(const std::string& name, const Profile& profile) const;
  std::vector<leaks::Watched> processes_of(Pile& pile);
  void set_times(std::vector<Taken*>& snapshots);

  std::string type_;
  Nanos interval_;
  std::map<SampleType, Pile> piles_;
  bool has_undated_ = false;
  bool used_file_times_ = false;
};

}  // namespace ingle

// From a verdict to what people are told.
#pragma once

#include "compare/leaks/leak.h"
#include "compare/leaks/verdict.h"

namespace ingle::leaks {

// What is kept of a process when its snapshots are gone.
struct KnownProcess {
  Labels labels;
  std::vector<Nanos> restarts;
};

// The first label of a version or a commit that it has, or nothing.
std::string_view version_label_of(const Labels& labels);

class Description {
 public:
  // All of these must outlive it.
  Description(const Verdict& verdict, const Census& census, const Holders& holders,
              std::span<const KnownProcess> processes);

  // The processes whose snapshots it needs, for the charts and the line.
  std::span<const size_t> wanted() const;
  void add_snapshots(size_t process, const Watched& watched);

  const Verdict& verdict() const { return *verdict_; }
  Leak take() && { return std::move(leak_); }

 private:
  void list_processes(std::span<const KnownProcess> processes);
  void name_versions();

  const Verdict* verdict_;
  const Census* census_;
  const Holders* holders_;
  std::vector<size_t> processes_;  // As in the leak.
  Leak leak_;
};

}  // namespace ingle::leaks

#pragma once

#include "base/result.h"
#include "profile/profile.h"
#include "profile/sample_builder.h"
#include "profile/tree_builder.h"

namespace ingle {

// Makes a Profile with a tree of its own. Every reader of a format writes through one.
class ProfileBuilder {
 public:
  TreeBuilder& tree() { return tree_; }
  SampleBuilder& samples() { return samples_; }

  // Adds a whole profile. Columns of the same name add up, and others are kept beside them. The earliest time is
  // kept and durations add up, as in pprof. Fails, and changes nothing, if one name has units that do not convert.
  Status add(const Profile& profile);

  Profile finish() && { return std::move(samples_).finish(tree_.snapshot()); }

 private:
  std::vector<size_t> add_samples(const Profile& profile);
  void add_column(const Column& column, const std::vector<size_t>& rows);
  void add_metadata(const Metadata& metadata);

  TreeBuilder tree_;
  SampleBuilder samples_;
};

}  // namespace ingle

// Adds up what a question selects, by the values of some labels, without building stacks.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "grafana/question.h"

namespace ingle::grafana {

// Numbers the sets of values that some labels have. A label is looked for on the process, and then on the sample.
class Groups {
 public:
  Groups(const Query& query, const TypeId& id, const std::vector<std::string>& names);

  const std::vector<std::string>& stored_names() const { return stored_names_; }
  bool uses_samples() const { return uses_samples_; }

  uint32_t of(const MatchedProcess& process);
  uint32_t of(const MatchedProcess& process, const LabelSet& sample);

  size_t size() const { return labels_.size(); }
  // Without those that have no value.
  const Labels& labels(uint32_t group) const { return *labels_[group]; }

 private:
  const Query& query_;
  Labels of_type_;
  std::vector<std::string> names_;
  std::vector<std::string> stored_names_;
  bool uses_samples_ = false;
  std::vector<uint32_t> of_process_;
  std::map<Labels, uint32_t> ids_;
  std::vector<const Labels*> labels_;
};

// Values are in the unit of the type's id. A gauge's are multiplied by the nanoseconds that they stand for.
class Measurer {
 public:
  // The selected samples of one vector that have the same labels.
  struct Share {
    uint32_t group = 0;
    LabelSet labels;  // Only if they were asked for, or the group depends on them.
    Sum amount;
  };

  Measurer(Query& query, const Subset& subset, std::vector<std::string> call_site,
           const std::vector<std::string>& group_by);

  Query& query() { return query_; }
  Groups& groups() { return groups_; }
  const std::vector<Source>& sources() const { return sources_; }
  bool is_gauge() const { return !sources_.empty() && sources_[0].type.sample_type.kind == Kind::kGauge; }

  // Whether the totals of profiles are not enough.
  bool needs_vectors() const { return !call_site_.empty() || query_.picks_samples() || groups_.uses_samples(); }

  // Visits each profile, whatever the question says of its samples. By the hour it reads digests only, and has no row.
  Status visit_totals(Grain grain,
                      const std::function<Status(const MatchedProcess&, const Reading&, const ProfileRow*)>& visit);

  // Visits each vector with those of its shares that are not zero. `more_labels` are kept apart too.
  Status visit_shares(Grain grain, const std::vector<std::string>& more_labels,
                      const std::function<Status(const Found&, const std::vector<Share>&)>& visit);

 private:
  Result<std::vector<Share>> shares_of(const Found& found, const Source& source, bool with_labels);

  Query& query_;
  std::vector<Source> sources_;
  std::vector<std::string> call_site_;
  Groups groups_;
  TreeId tree_{};               // That the next is of.
  std::vector<uint8_t> under_;  // As nodes_under() gives it.
};

}  // namespace ingle::grafana

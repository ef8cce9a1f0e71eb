// The merged stacks that a request selects.
#pragma once

#include <string>
#include <vector>

#include "grafana/question.h"

namespace ingle::grafana {

// Each list that is not empty narrows the samples down to those that fit one of its items.
struct StackQuestion {
  Question question;
  std::vector<std::string> span_ids;  // A local root span stands for all the spans under it, where samples say so.
  std::vector<std::string> trace_ids;
  std::vector<std::string> profile_ids;  // As ProfileId::text() gives them.
};

struct Stacks {
  Profile profile;  // It is in the unit of the type's id, and has no labels.
  std::vector<MemoryLoan> memory;
};

// With one column.
Result<Stacks> select_stacks(const Context& context, const StackQuestion& asked, Detail detail);

// The same for a comparison, with a column for each side. Fails if their units differ.
Result<Stacks> select_both(const Context& context, const StackQuestion& left, const StackQuestion& right);

// For Go's profile-guided optimisation: cuts each stack down to its last `locations`, unless that is 0. With
// `join_callees` the leaves lose their lines.
Profile trimmed_for_pgo(const Profile& profile, size_t locations, bool join_callees);

}  // namespace ingle::grafana

// Which builds of each service a selection holds.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "compare/merging.h"
#include "query/query.h"

namespace ingle {

class Builds {
 public:
  // A service's builds are told apart by the first version or commit label that has several values in it. The one that
  // was first seen last gives the spelling.
  explicit Builds(const Query& query);

  // The labels that a merge must keep. There are none if each service has one build.
  const std::vector<std::string>& labels() const { return labels_; }

  BuildLabels in(const Profile& profile) const;

 private:
  std::map<std::string, std::string, std::less<>> label_of_service_;
  std::vector<std::string> labels_;
  std::vector<Build> builds_;
};

}  // namespace ingle

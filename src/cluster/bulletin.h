#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "cluster/membership.h"

namespace ingle::cluster {

// Keeps the other nodes told of something in this node's memory. A report goes when its node does. Thread-safe.
class Bulletin {
 public:
  // `topic` also stands for the format of the reports. `write` gives this node's, and is called on several threads.
  Bulletin(Membership& membership, std::string topic, std::function<std::string()> write);

  // This node's as it is now, and the others' as of a moment ago.
  Result<std::vector<std::string>> reports() const;

 private:
  Nanos post_changes();

  Membership& membership_;
  const std::string topic_;
  const std::function<std::string()> write_;
  std::optional<std::pair<int64_t, uint64_t>> posted_;  // The stay, and the report's fingerprint.
  Repeater posting_;
};

// Replaces that node's report on the topic.
Status post_report(sql::Connection& connection, int64_t node, std::string_view topic, std::string_view report);

// Those of all nodes but `except`, by the node's id.
Result<std::vector<std::string>> read_reports(sql::Connection& connection, std::string_view topic, int64_t except = 0);

}  // namespace ingle::cluster

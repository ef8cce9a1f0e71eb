// What is shown of scraping, in a form that one node can pass to the others.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "collect/collector.h"

namespace ingle::cluster {

struct EndpointStatus {
  std::string name;
  std::string url;
  std::optional<Nanos> last_scrape;
  std::string last_error;
};

struct TargetStatus {
  std::string tenant;
  std::string job;
  std::string url;
  Labels labels;
  std::vector<EndpointStatus> endpoints;
  std::string node;  // That scrapes it. Empty outside a cluster, and while it is being handed over.
};

struct SourceStatus {
  DiscoveryHealth health;
  std::string node;
};

struct ScrapeStatus {
  std::vector<TargetStatus> targets;
  std::vector<SourceStatus> sources;
};

// Of a target that is not being scraped.
TargetStatus status_of(const Target& target);

// Of what this process scrapes, under the name `node`.
ScrapeStatus status_of(const Collector& collector, const std::string& node = "");

std::string encode_status(const ScrapeStatus& status);

// Joins the encoded status of every node, in an order that does not depend on theirs.
Result<ScrapeStatus> merge_status(const std::vector<std::string>& reports);

}  // namespace ingle::cluster

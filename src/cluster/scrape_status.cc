#include "cluster/scrape_status.h"

#include <algorithm>
#include <tuple>

#include "base/cursor.h"

namespace ingle::cluster {
namespace {

void append_texts(std::string& out, std::initializer_list<std::string_view> texts) {
  for (const std::string_view text : texts) append_sized_bytes(out, text);
}

void read_texts(Cursor& in, std::initializer_list<std::string*> texts) {
  for (std::string* text : texts) *text = in.sized_bytes();
}

void append_target(std::string& out, const TargetStatus& target) {
  append_texts(out, {target.tenant, target.job, target.url, target.node});
  append_varint(out, target.labels.size());
  for (const auto& [name, value] : target.labels) append_texts(out, {name, value});
  append_varint(out, target.endpoints.size());
  for (const EndpointStatus& endpoint : target.endpoints) {
    append_texts(out, {endpoint.name, endpoint.url, endpoint.last_error});
    append_varint(out, static_cast<uint64_t>(endpoint.last_scrape.value_or(0)));
  }
}

TargetStatus read_target(Cursor& in) {
  TargetStatus target;
  read_texts(in, {&target.tenant, &target.job, &target.url, &target.node});
  for (size_t left = in.count(); left > 0; --left) {
    const std::string name(in.sized_bytes());
    target.labels[name] = in.sized_bytes();
  }
  target.endpoints.resize(in.count());
  for (EndpointStatus& endpoint : target.endpoints) {
    read_texts(in, {&endpoint.name, &endpoint.url, &endpoint.last_error});
    if (const auto time = static_cast<Nanos>(in.varint()); time != 0) endpoint.last_scrape = time;
  }
  return target;
}

// Of the items with the same `identity`, keeps the one whose node comes first. No node comes last.
template <class Item, class Identity>
void sort_and_merge(std::vector<Item>& items, Identity identity) {
  const auto order = [&](const Item& item) {
    return std::tuple(identity(item), item.node.empty(), std::string_view(item.node));
  };
  std::sort(items.begin(), items.end(), [&](const Item& a, const Item& b) { return order(a) < order(b); });
  const auto same = [&](const Item& a, const Item& b) { return identity(a) == identity(b); };
  items.erase(std::unique(items.begin(), items.end(), same), items.end());
}

}  // namespace

TargetStatus status_of(const Target& target) {
  TargetStatus status{target.tenant, target.job, target.url, target.labels};
  for (const Endpoint& endpoint : target.endpoints) status.endpoints.push_back({endpoint.name, endpoint.url.text()});
  return status;
}

ScrapeStatus status_of(const Collector& collector, const std::string& node) {
  ScrapeStatus status;
  for (TargetHealth& entry : collector.targets()) {
    TargetStatus& target = status.targets.emplace_back(status_of(*entry.target));
    target.node = node;
    for (size_t i = 0; i < entry.endpoints.size(); ++i) {
      target.endpoints[i].last_scrape = entry.endpoints[i].last_scrape;
      target.endpoints[i].last_error = std::move(entry.endpoints[i].last_error);
    }
  }
  for (DiscoveryHealth& source : collector.discovery()) status.sources.push_back({std::move(source), node});
  return status;
}

std::string encode_status(const ScrapeStatus& status) {
  std::string bytes;
  append_varint(bytes, status.targets.size());
  for (const TargetStatus& target : status.targets) append_target(bytes, target);
  append_varint(bytes, status.sources.size());
  for (const auto& [health, node] : status.sources)
    append_texts(bytes, {health.tenant, health.job, health.mechanism, health.last_error, node});
  return bytes;
}

Result<ScrapeStatus> merge_status(const std::vector<std::string>& reports) {
  ScrapeStatus all;
  for (const std::string& report : reports) {
    Cursor in(report);
    for (size_t left = in.count(); left > 0; --left) all.targets.push_back(read_target(in));
    for (size_t left = in.count(); left > 0; --left) {
      auto& [health, node] = all.sources.emplace_back();
      read_texts(in, {&health.tenant, &health.job, &health.mechanism, &health.last_error, &node});
    }
    if (in.failed()) return fail(Fault::kInternal, "a node's report of its scrape targets is damaged");
  }
  sort_and_merge(all.targets, [](const TargetStatus& t) { return std::tie(t.tenant, t.job, t.url, t.labels); });
  sort_and_merge(all.sources, [](const SourceStatus& s) {
    return std::tie(s.health.tenant, s.health.job, s.health.mechanism, s.health.last_error);
  });
  return all;
}

}  // namespace ingle::cluster

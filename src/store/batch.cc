#include "store/batch.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"
#include "profile/sample_builder.h"
#include "profile/tree_copy.h"
#include "store/records.h"
#include "store/vector.h"

namespace ingle {
namespace {

struct ServiceTrees {
  TreePair ids;
  TreeCache::Lease lines;
  TreeCache::Lease functions;
};

using ServiceKey = std::pair<std::string_view, std::string_view>;  // Tenant and service.

ServiceKey service_of(const Upload& upload) {
  return {upload.series.tenant, label_value(upload.series.labels, kServiceLabel)};
}

// Finds or adds a profile's stacks in both of a service's trees.
class StackInterner {
 public:
  StackInterner(const CallTree& source, ServiceTrees& trees)
      : source_(source),
        trees_(trees),
        nodes_(source),
        line_frames_(source, trees.lines->builder(), Detail::kLines),
        function_frames_(source, trees.functions->builder(), Detail::kFunctions) {}

  NodeId line_node(NodeId source_node) {
    return nodes_.map(source_node,
                      [this](NodeId parent, NodeId node) { return extend(parent, source_.node(node).frame); });
  }

 private:
  NodeId extend(NodeId parent, FrameId frame) {
    const NodeId node = trees_.lines->builder().child(parent, line_frames_.copy(frame));
    AppendOnly<NodeId>& function_nodes = trees_.lines->function_nodes();
    if (at(node) == function_nodes.size()) {
      function_nodes.push_back(
          trees_.functions->builder().child(function_nodes[at(parent)], function_frames_.copy(frame)));
    }
    return node;
  }

  const CallTree& source_;
  ServiceTrees& trees_;
  NodeMap<NodeId> nodes_;
  FrameCopier line_frames_;
  FrameCopier function_frames_;
};

// Go's heap profiles label each sample with its object size. That would multiply the vector, and is summed away.
LabelSet stored_labels(LabelSet labels) {
  std::erase_if(labels, [](const SampleLabel& label) { return label.key == "bytes" && label.text.empty(); });
  return labels;
}

bool is_zero(const Profile& profile, size_t row) {
  return std::all_of(profile.columns.begin(), profile.columns.end(),
                     [&](const Column& column) { return column.is_zero(row); });
}

// The same values over the service's line tree.
Profile over_line_tree(const Profile& profile, ServiceTrees& trees) {
  SampleBuilder out;
  for (const Column& column : profile.columns) out.add_column(column.type);
  std::vector<LabelSetId> labels;
  labels.reserve(profile.label_sets.size());
  for (const LabelSet& set : profile.label_sets) labels.push_back(out.intern(stored_labels(set)));

  StackInterner stacks(profile.tree, trees);
  for (size_t row = 0; row < profile.samples.size(); ++row) {
    if (is_zero(profile, row)) continue;
    const Sample& sample = profile.samples[row];
    const size_t out_row = out.row({stacks.line_node(sample.node), labels[at(sample.labels)]});
    for (size_t column = 0; column < profile.columns.size(); ++column) {
      std::visit([&](const auto& values) { out.add(out_row, column, values[row]); }, profile.columns[column].values);
    }
  }
  return std::move(out).finish(trees.lines->builder().snapshot());
}

std::string describe_series(const Upload& upload) {
  Series series{.name = upload.series.name, .labels = upload.series.labels, .period = upload.profile.metadata.period};
  for (const Column& column : upload.profile.columns) series.types.push_back(column.type);
  return encode_series(series);
}

Result<Receipt> add_upload(CatalogWriter& writer, const Upload& upload, ServiceTrees& trees) {
  const auto [tenant, service] = service_of(upload);
  INGLE_ASSIGN(const SeriesId series, writer.series(tenant, service, describe_series(upload)));
  INGLE_ASSIGN(const bool known, writer.has_profile(series, upload.timing.start, upload.body_hash));
  if (known) return Receipt::kResend;
  const Profile stored = over_line_tree(upload.profile, trees);
  INGLE_TRY(writer.add_profile({series, upload.timing, upload.body_hash, upload.requests, trees.ids,
                                encode_totals(stored), encode_vector(stored)}));
  return Receipt::kStored;
}

Result<ServiceTrees> lock_service(CatalogWriter& writer, TreeCache& cache, const ServiceKey& key) {
  INGLE_ASSIGN(const TreePair ids, writer.lock_trees(key.first, key.second));
  INGLE_ASSIGN(TreeCache::Lease lines, cache.lease(ids.lines, writer));
  INGLE_ASSIGN(TreeCache::Lease functions, cache.lease(ids.functions, writer));
  if (!lines->fits(functions->builder().size())) return damaged("the function tree of " + in_quotes(key.second));
  return ServiceTrees{ids, std::move(lines), std::move(functions)};
}

}  // namespace

Result<std::vector<Receipt>> commit_batch(Catalog& catalog, TreeCache& cache, std::span<const Upload* const> uploads) {
  INGLE_ASSIGN(const std::unique_ptr<CatalogWriter> writer, catalog.write());

  // Services are locked in sorted order, so that writers on several machines cannot wait for each other in a circle.
  std::set<ServiceKey> keys;
  for (const Upload* upload : uploads) keys.insert(service_of(*upload));
  std::map<ServiceKey, ServiceTrees> services;
  for (const ServiceKey& key : keys) {
    INGLE_ASSIGN(ServiceTrees trees, lock_service(*writer, cache, key));
    services.emplace(key, std::move(trees));
  }

  std::vector<Receipt> receipts(uploads.size());
  for (size_t i = 0; i < uploads.size(); ++i) {
    INGLE_ASSIGN(receipts[i], add_upload(*writer, *uploads[i], services.at(service_of(*uploads[i]))));
  }
  for (auto& [key, trees] : services) {
    INGLE_TRY(trees.lines->save(*writer));
    INGLE_TRY(trees.functions->save(*writer));
  }
  INGLE_TRY(writer->commit());
  for (auto& [key, trees] : services) {
    trees.lines.keep();
    trees.functions.keep();
  }
  return receipts;
}

}  // namespace ingle

#include "grafana/measure.h"

#include <algorithm>

#include "base/text.h"
#include "profile/model_bytes.h"
#include "query/in_matches.h"
#include "query/labels.h"
#include "query/readings.h"

namespace ingle::grafana {
namespace {

constexpr uint32_t kNotYetKnown = UINT32_MAX;

Sum times(const Sum& sum, int64_t factor) {
  Int128 product = 0;
  if (__builtin_mul_overflow(sum.integers(), factor, &product)) return {0, sum.rounded() * static_cast<double>(factor)};
  return {product, sum.fractions() * static_cast<double>(factor)};
}

}  // namespace

Groups::Groups(const Query& query, const TypeId& id, const std::vector<std::string>& names)
    : query_(query), of_process_(query.matches().processes.size(), kNotYetKnown) {
  const Labels type_labels = id.labels();
  for (const std::string& name : names) {
    if (type_labels.contains(name)) {
      of_type_[name] = type_labels.at(name);
    } else if (!name.empty()) {
      names_.push_back(name);
      uses_samples_ |= is_on_samples(query, stored_names_.emplace_back(stored_label_name(name)));
    }
  }
}

uint32_t Groups::of(const MatchedProcess& process) {
  uint32_t& known = of_process_[&process - query_.matches().processes.data()];
  return known != kNotYetKnown ? known : known = of(process, {});
}

uint32_t Groups::of(const MatchedProcess& process, const LabelSet& sample) {
  Labels labels = of_type_;
  for (size_t i = 0; i < names_.size(); ++i) {
    std::string value(process.value(stored_names_[i]));
    if (value.empty()) value = sample_value(sample, stored_names_[i]);
    if (!value.empty()) labels[names_[i]] = std::move(value);
  }
  const auto [entry, is_new] = ids_.try_emplace(std::move(labels), labels_.size());
  if (is_new) labels_.push_back(&entry->first);
  return entry->second;
}

Measurer::Measurer(Query& query, const Subset& subset, std::vector<std::string> call_site,
                   const std::vector<std::string>& group_by)
    : query_(query),
      sources_(subset.sources(query)),
      call_site_(std::move(call_site)),
      groups_(query, subset.id, group_by) {}

Status Measurer::visit_totals(
    Grain grain, const std::function<Status(const MatchedProcess&, const Reading&, const ProfileRow*)>& visit) {
  const Matches& matches = query_.matches();
  for (const Source& source : sources_) {
    const Kind kind = source.type.sample_type.kind;
    std::vector<std::optional<size_t>> columns(matches.shapes.size());
    for (size_t i = 0; i < columns.size(); ++i) columns[i] = source.type.column_in(*matches.shapes[i]);
    const auto pass_on = [&](const Slice& slice, Reading reading, const ProfileRow* row) {
      reading.amount = times(reading.amount, source.scale);
      return visit(matches.processes[slice.process], reading, row);
    };
    if (grain == Grain::kProfiles) {
      INGLE_TRY(query_.list_profiles(source.type, [&](const Slice& slice, const ProfileRow& row) {
        return pass_on(slice, Reading::of(kind, row.timing, total_in(row, *columns[slice.shape])), &row);
      }));
      continue;
    }
    for (const Slice& slice : matches.slices) {
      if (columns[slice.shape]) INGLE_TRY(pass_on(slice, reading_of(slice, kind, *columns[slice.shape]), nullptr));
    }
  }
  return {};
}

Status Measurer::visit_shares(Grain grain, const std::vector<std::string>& more_labels,
                              const std::function<Status(const Found&, const std::vector<Share>&)>& visit) {
  Resolution resolution{grain, Detail::kFunctions, groups_.stored_names()};
  resolution.labels->insert(resolution.labels->end(), more_labels.begin(), more_labels.end());
  const size_t most_groups = std::max<size_t>(100'000, query_.matches().processes.size());
  for (const Source& source : sources_) {
    INGLE_TRY(query_.scan({&source.type, 1}, resolution, [&](const Found& found) -> Status {
      INGLE_ASSIGN(const std::vector<Share> shares, shares_of(found, source, !more_labels.empty()));
      if (groups_.size() > most_groups) return too_many_values(join(groups_.stored_names(), ", "));
      return visit(found, shares);
    }));
  }
  return {};
}

Result<std::vector<Measurer::Share>> Measurer::shares_of(const Found& found, const Source& source, bool with_labels) {
  if (!call_site_.empty() && (found.tree_id != tree_ || under_.size() < found.tree.size().nodes)) {
    tree_ = found.tree_id;
    under_ = nodes_under(found.tree, call_site_);
  }
  const Portion& portion = found.portion;
  const size_t column = *source.type.column_in(portion.shape);
  INGLE_ASSIGN(const Amounts* amounts, portion.vector.column(column));
  const auto sum_of = [&](const VectorReader::Group& group) {
    const auto add_up = [&]<class V>(const std::vector<V>& values) {
      std::conditional_t<std::is_floating_point_v<V>, double, Int128> sum = 0;
      for (size_t i = group.begin; i < group.end; ++i) {
        if (call_site_.empty() || under_[at(portion.nodes[i])] != 0) sum += values[i];
      }
      if constexpr (std::is_floating_point_v<V>) {
        return Sum(0, sum);
      } else {
        return Sum(sum, 0);
      }
    };
    return times(times(std::visit(add_up, *amounts), portion.weight(column)), source.scale);
  };

  std::vector<Share> shares;
  for (const VectorReader::Group& group : portion.groups) {
    Share share{.amount = sum_of(group)};
    if (share.amount.rounded() == 0) continue;
    Cursor labels(group.labels);
    if (with_labels || groups_.uses_samples()) share.labels = read_label_set(labels);
    share.group = groups_.uses_samples() ? groups_.of(found.process, share.labels) : groups_.of(found.process);
    shares.push_back(std::move(share));
  }
  return shares;
}

}  // namespace ingle::grafana

#include "store/packing.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <numeric>
#include <random>
#include <tuple>

#include "base/text.h"
#include "store/metric_columns.h"
#include "store/rollups.h"

namespace ingle {
namespace {

// A span is read whole, even for one of its profiles.
constexpr size_t kSpanBytes = kMiB;

// "2026-12-24-shop-1f0c9a7e5b3d2c18.pack". Only the random part has to be there.
std::string new_pack_name(Nanos time, std::string_view service) {
  std::string plain(service.substr(0, 40));
  std::replace_if(
      plain.begin(), plain.end(), [](char c) { return !is_letter(c) && !is_digit(c); }, '_');
  std::random_device random;
  return fmt::format("{}-{}-{:08x}{:08x}.pack", format_time(time).substr(0, 10), plain, random(), random());
}

// A span of a source, in the order of the new pack.
struct Entry {
  uint32_t series = 0;
  Nanos first_start = 0;
  size_t source = 0;
  uint32_t span = 0;

  auto operator<=>(const Entry&) const = default;
};

// Copies profiles into spans of the new pack. Their vectors stay as they are.
class Copier {
 public:
  Copier(PackFile& file, Index& index, std::span<const PartChoice> choices, TimeRange range)
      : file_(file), index_(index), choices_(choices), range_(range), readers_(choices.size()) {
    for (const PartChoice& choice : choices) {
      sources_.push_back({choice.part, std::vector<uint32_t>(choice.part->index->spans.size(), kLeftOut)});
      note_sample_values(index.sample_values, choice.part->index->sample_values);
    }
  }

  Result<std::vector<PackSource>> copy(Deadline& deadline) && {
    const std::vector<Entry> entries = sorted_entries();
    std::vector<std::vector<uint32_t>> spans_by_source(choices_.size());
    for (const Entry& entry : entries) spans_by_source[entry.source].push_back(entry.span);
    for (size_t source = 0; source < choices_.size(); ++source)
      prefetch_spans(*choices_[source].part, spans_by_source[source]);
    for (const Entry& entry : entries) {
      INGLE_TRY(deadline.check());
      INGLE_TRY(copy_span(entry));
    }
    INGLE_TRY(flush());
    return std::move(sources_);
  }

 private:
  std::vector<Entry> sorted_entries() {
    std::map<std::pair<uint64_t, std::string>, uint32_t> known;  // By process and shape.
    std::vector<Entry> entries;
    for (size_t source = 0; source < choices_.size(); ++source) {
      const Index& from = *choices_[source].part->index;
      std::vector<uint32_t> new_series(from.series.size(), kLeftOut);
      for (const uint32_t span : choices_[source].spans) {
        uint32_t& series = new_series[from.spans[span].series];
        if (series == kLeftOut) {
          std::string shape;
          append_shape(shape, from.shape_of(span));
          const auto [entry, is_new] = known.try_emplace({from.processes.hash(from.process_of(span)), shape});
          if (is_new)
            entry->second = index_.add_series(from.processes.labels(from.process_of(span)), from.shape_of(span));
          series = entry->second;
        }
        entries.push_back({series, from.digests[span].first_start, source, span});
      }
    }
    std::sort(entries.begin(), entries.end());
    return entries;
  }

  Status copy_span(const Entry& entry) {
    const Part& part = *choices_[entry.source].part;
    if (!readers_[entry.source]) {
      INGLE_ASSIGN(readers_[entry.source], part.open());
    }
    INGLE_ASSIGN(const std::span<const ProfileRow> rows, readers_[entry.source]->profiles(entry.span, true));
    for (const ProfileRow& row : rows) {
      if (!range_.holds(row.timing.start)) continue;
      if (!part.pack && !row.vector.empty()) INGLE_TRY(note_sample_values(index_.sample_values, row.vector));
      if (!has_room_for(entry)) INGLE_TRY(flush());
      series_ = entry.series;
      rows_.push_back(row);
      rows_.back().totals = bytes_.emplace_back(row.totals);
      rows_.back().vector = bytes_.emplace_back(row.vector);
      size_ += row.vector.size();
      sources_[entry.source].new_spans[entry.span] = static_cast<uint32_t>(index_.spans.size());
    }
    return {};
  }

  bool has_room_for(const Entry& entry) const {
    return !rows_.empty() && entry.series == series_ && rows_.size() < Digests::kMaxProfiles && size_ < kSpanBytes &&
           round_down(entry.first_start, kHour) == round_down(rows_[0].timing.start, kHour);
  }

  Status flush() {
    if (rows_.empty()) return {};
    std::stable_sort(rows_.begin(), rows_.end(),
                     [](const auto& a, const auto& b) { return a.timing.start < b.timing.start; });
    INGLE_ASSIGN(index_.spans.emplace_back(), file_.add_span(series_, rows_));
    INGLE_TRY(index_.digests.add(rows_, index_.shapes[index_.series[series_].shape]));
    rows_.clear();
    bytes_.clear();
    size_ = 0;
    return {};
  }

  PackFile& file_;
  Index& index_;
  std::span<const PartChoice> choices_;
  TimeRange range_;
  std::vector<std::unique_ptr<PartReader>> readers_;
  std::vector<PackSource> sources_;
  uint32_t series_ = 0;  // These four are the span in hand.
  std::vector<ProfileRow> rows_;
  std::deque<std::string> bytes_;
  size_t size_ = 0;
};

}  // namespace

PartChoice PartChoice::all_of(const Part& part) {
  PartChoice choice{&part, std::vector<uint32_t>(part.index->spans.size())};
  std::iota(choice.spans.begin(), choice.spans.end(), 0);
  return choice;
}

Result<PackRow> write_pack(Shelf& shelf, Snapshot& snapshot, std::span<const PartChoice> choices, TimeRange range,
                           const StoreSettings& settings, Deadline& deadline) {
  const Part& first = *choices[0].part;
  PackRow pack{.name = new_pack_name(first.index->hour_of(choices[0].spans[0]), first.trees.service.name),
               .lines = first.trees.ids.lines,
               .first_start = kMaxTime};
  INGLE_ASSIGN(PackFile file, PackFile::create(shelf, pack.name));
  Index index;
  INGLE_ASSIGN(const std::vector<PackSource> sources, Copier(file, index, choices, range).copy(deadline));
  INGLE_TRY(add_rollups(file, index, snapshot, sources, range, settings, deadline));
  INGLE_ASSIGN(pack.bytes, file.finish(index));
  for (uint32_t span = 0; span < index.spans.size(); ++span) {
    pack.first_start = std::min(pack.first_start, index.digests[span].first_start);
    pack.last_start = std::max(pack.last_start, index.digests[span].last_start);
    if (!holds_metrics(index.shape_of(span))) pack.profiles += index.digests[span].profiles;
  }
  return pack;
}

}  // namespace ingle

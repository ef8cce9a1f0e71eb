#include "query/matches.h"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "base/number_bytes.h"
#include "query/readings.h"
#include "store/metric_columns.h"
#include "store/scan.h"

namespace ingle {
namespace {

uint64_t bit(size_t matcher) { return uint64_t{1} << matcher; }

// Which matchers a label is for, and whether it fails any of them.
struct Verdict {
  uint64_t decided = 0;
  bool fails = false;
};

class Matcher {
 public:
  Matcher(const std::vector<Part>& parts, const Selector& selector, TimeRange range, bool of_scrapes)
      : parts_(parts), matchers_(selector.matchers), range_(range), of_scrapes_(of_scrapes), reader_(parts, range) {
    for (size_t i = 0; i < matchers_.size(); ++i) {
      if (matchers_[i].name == kProfileNameLabel) continue;
      on_labels_ |= bit(i);
      if (!matchers_[i].matches(std::string_view())) need_value_ |= bit(i);
    }
  }

  Status add(uint32_t part_id) {
    const Index& index = *parts_[part_id].index;
    const std::vector<uint32_t> shapes = match_shapes(index);
    const std::vector<uint32_t> processes = match_processes(index, shapes);
    if (parts_[part_id].pack && parts_[part_id].prefetch) expect_edges(part_id, processes, shapes);
    for (uint32_t span = 0; span < index.spans.size(); ++span) {
      const Index::SeriesEntry& series = index.series[index.spans[span].series];
      Slice slice{part_id, span, processes[series.process], shapes[series.shape], &index.digests, span};
      if (slice.process == kLeftOut || slice.shape == kLeftOut || !slice.digest().may_start_in(range_)) continue;
      if (slice.digest().starts_within(range_)) {
        out_.slices.push_back(slice);
        continue;
      }
      INGLE_TRY(add_edge(slice));
    }
    return {};
  }

  Matches finish() && {
    if (std::all_of(undecided_.begin(), undecided_.end(), [](uint64_t bits) { return bits == 0; }))
      return std::move(out_);
    std::map<std::pair<uint32_t, std::string_view>, uint64_t> keys;  // By process and kind of profile.
    const auto keys_of = [&](const Slice& slice) -> uint64_t& {
      return keys[{slice.process, out_.shapes[slice.shape]->name}];
    };
    for (const Slice& slice : out_.slices) {
      const uint64_t bits = shape_keys_[slice.shape] & undecided_[slice.process];
      if (bits != 0) keys_of(slice) |= bits;
      out_.processes[slice.process].sample_matchers |= bits;
    }
    std::erase_if(out_.slices, [&](const Slice& slice) {
      const uint64_t needed = undecided_[slice.process] & need_value_;
      return needed != 0 && (keys_of(slice) & needed) != needed;
    });
    return std::move(out_);
  }

  Matches finish_scrapes(const Matches& profiles) && {
    std::unordered_map<uint64_t, uint64_t> on_samples;  // By the hash of a process.
    for (const MatchedProcess& process : profiles.processes) {
      if (process.sample_matchers != 0) on_samples[process.hash()] = process.sample_matchers;
    }
    for (size_t i = 0; i < undecided_.size(); ++i) {
      if (const auto found = on_samples.find(hashes_[i]); found != on_samples.end()) undecided_[i] &= ~found->second;
    }
    std::erase_if(out_.slices, [&](const Slice& slice) { return (undecided_[slice.process] & need_value_) != 0; });
    return std::move(out_);
  }

 private:
  std::vector<uint32_t> match_shapes(const Index& index) {
    std::vector<uint32_t> ids;
    for (const Shape& shape : index.shapes) {
      const auto fits_name = [&](const LabelMatcher& matcher) {
        return matcher.name != kProfileNameLabel || matcher.matches(shape.name);
      };
      const bool fits = holds_metrics(shape)
                            ? of_scrapes_
                            : !of_scrapes_ && std::all_of(matchers_.begin(), matchers_.end(), fits_name);
      ids.push_back(fits ? intern(shape) : kLeftOut);
    }
    return ids;
  }

  uint32_t intern(const Shape& shape) {
    const auto known =
        std::find_if(out_.shapes.begin(), out_.shapes.end(), [&](const Shape* other) { return *other == shape; });
    if (known != out_.shapes.end()) return static_cast<uint32_t>(known - out_.shapes.begin());
    out_.shapes.push_back(&shape);
    uint64_t& keys = shape_keys_.emplace_back();
    for (size_t i = 0; i < matchers_.size(); ++i) keys |= shape.may_have_sample_key(matchers_[i].name) ? bit(i) : 0;
    return static_cast<uint32_t>(out_.shapes.size() - 1);
  }

  // Each distinct label is matched once, however many processes have it.
  std::vector<Verdict> judge_labels(const ProcessTable& table) const {
    std::vector<Verdict> verdicts(table.all_labels().size());
    for (size_t id = 0; id < verdicts.size(); ++id) {
      const ProcessTable::Label& label = table.all_labels()[id];
      for (size_t i = 0; i < matchers_.size(); ++i) {
        if (matchers_[i].name != label.name) continue;
        verdicts[id].decided |= bit(i);
        verdicts[id].fails |= !matchers_[i].matches(label.value);
      }
    }
    return verdicts;
  }

  std::vector<uint32_t> match_processes(const Index& index, const std::vector<uint32_t>& shapes) {
    const ProcessTable& table = index.processes;
    std::vector<uint32_t> ids(table.size(), kLeftOut);
    if (std::all_of(shapes.begin(), shapes.end(), [](uint32_t id) { return id == kLeftOut; })) return ids;
    const std::vector<Verdict> verdicts = judge_labels(table);
    for (uint32_t process = 0; process < ids.size(); ++process) {
      Verdict all;
      for (const uint32_t label : table.label_ids(process))
        all = {all.decided | verdicts[label].decided, all.fails || verdicts[label].fails};
      if (all.fails) continue;
      ids[process] = process_index_.find_or_add(table.hash(process),
                                                [&](uint32_t known) { return hashes_[known] == table.hash(process); });
      if (ids[process] < hashes_.size()) continue;
      hashes_.push_back(table.hash(process));
      undecided_.push_back(on_labels_ & ~all.decided);
      out_.processes.push_back({&table, process});
    }
    return ids;
  }

  void expect_edges(uint32_t part_id, const std::vector<uint32_t>& processes, const std::vector<uint32_t>& shapes) {
    const Index& index = *parts_[part_id].index;
    for (uint32_t span = 0; span < index.spans.size(); ++span) {
      if (index.digests[span].starts_within(range_) || !index.digests[span].may_start_in(range_)) continue;
      const Index::SeriesEntry& series = index.series[index.spans[span].series];
      if (processes[series.process] != kLeftOut && shapes[series.shape] != kLeftOut) reader_.expect({part_id, span});
    }
  }

  // A span at an end of the range gets a digest of only its profiles that start inside.
  Status add_edge(Slice slice) {
    INGLE_ASSIGN(const std::span<const ProfileRow> inside, reader_.rows(slice));
    if (inside.empty()) return {};
    slice.digests = out_.own_digests.get();
    slice.digest_index = static_cast<uint32_t>(out_.own_digests->size());
    out_.slices.push_back(slice);
    return out_.own_digests->add(inside, *out_.shapes[slice.shape]);
  }

  const std::vector<Part>& parts_;
  const std::vector<LabelMatcher>& matchers_;
  TimeRange range_;
  bool of_scrapes_;
  RowReader reader_;
  uint64_t on_labels_ = 0;   // Here and below, a bit for each matcher.
  uint64_t need_value_ = 0;  // Those that a missing label fails.
  Matches out_;
  std::vector<uint64_t> shape_keys_;  // By shape: the matchers whose label its samples may have.
  std::vector<uint64_t> undecided_;   // By process: the matchers whose label it lacks.
  std::vector<uint64_t> hashes_;
  IdIndex process_index_;
};

}  // namespace

Number total_in(const ProfileRow& profile, size_t column) {
  Cursor totals(profile.totals);
  for (; column > 0; --column) read_number(totals);
  return read_number(totals);
}

Result<Matches> match(const std::vector<Part>& parts, const Selector& selector, TimeRange range) {
  Matcher matcher(parts, selector, range, false);
  for (uint32_t part = 0; part < parts.size(); ++part) INGLE_TRY(matcher.add(part));
  return std::move(matcher).finish();
}

Result<Matches> match_scrapes(const std::vector<Part>& parts, const Selector& selector, TimeRange range,
                              const Matches& profiles) {
  Matcher matcher(parts, selector, range, true);
  for (uint32_t part = 0; part < parts.size(); ++part) INGLE_TRY(matcher.add(part));
  return std::move(matcher).finish_scrapes(profiles);
}

}  // namespace ingle

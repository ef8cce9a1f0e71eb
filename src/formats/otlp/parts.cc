#include "formats/otlp/parts.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <tuple>
#include <unordered_map>

#include "base/text.h"
#include "formats/otlp/sample_labels.h"
#include "formats/otlp/types.h"

namespace ingle::otlp {
namespace {

// Each column has a value for each row, also where the records share no samples.
constexpr size_t kMostColumns = 8;
// What a part costs beside its labels, in bytes of text. It bounds the number of series that one message can make.
constexpr uint64_t kPartBytes = 1024;

Nanos in_range(uint64_t time) { return static_cast<Nanos>(std::min<uint64_t>(time, kMaxTime)); }

// The records that hold CPU or wall-clock time itself, by their owner, time and type.
using TimedRecords = std::set<std::tuple<size_t, uint64_t, std::string>>;

TimedRecords timed_records(const Message& message) {
  TimedRecords timed;
  if (message.records.size() < 2) return timed;
  for (const Record& record : message.records) {
    const Result<Measure> measure = measure_of(record, *message.dictionary);
    if (measure && record.sample_count > 0 && (measure->type.name == "cpu" || measure->type.name == "wall"))
      timed.emplace(record.owner, record.time, measure->type.name);
  }
  return timed;
}

// Neighbouring records as the columns of one profile. They mostly list the same samples in the same order, and then
// share their rows.
class Table {
 public:
  Table(const Message& message, size_t first, Labels process, const Limits& limits, Budget& budget)
      : message_(message),
        dictionary_(*message.dictionary),
        first_(first),
        head_(message.records[first]),
        process_(std::move(process)),
        limits_(limits),
        budget_(budget),
        labels_(dictionary_, process_, head_.attributes, limits, budget) {}

  const std::string& service() const { return labels_.services()[0]; }

  bool has_room_for(const Record& record, const Measure& measure) const {
    return record.owner == head_.owner && record.time == head_.time && record.duration == head_.duration &&
           record.attributes == head_.attributes &&
           measures_.size() + 1 < std::min(kMostColumns, limits_.max_sample_types) &&
           std::all_of(measures_.begin(), measures_.end(),
                       [&](const Measure& m) { return belong_together(m, measure); });
  }

  // A failure leaves the table as it was.
  Status add(const Record& record, Measure measure) {
    const size_t rows = rows_.size();
    std::vector<int64_t> values(rows);
    Status status = read_samples(record, measure.type, values);
    if (!status) {
      rows_.resize(rows);
      return status;
    }
    if (record.is_cumulative && measure.type.kind == Kind::kCounter)
      warn(measure.type,
           "is cumulative, so it covers all the time since its start, and overlaps any that was sent before");
    measures_.push_back(std::move(measure));
    columns_.push_back(std::move(values));
    return {};
  }

  void hand_over(const PartReceiver& receiver, const TimedRecords& timed) && {
    if (columns_.empty()) return;
    is_timed_ = timed.contains({head_.owner, head_.time, measures_[0].period.type});
    for (std::vector<int64_t>& column : columns_) column.resize(rows_.size());
    const std::vector<std::string> services = labels_.services();
    std::vector<LabelSet> sets = std::move(labels_).take_sets();
    if (services.size() == 1) return receiver.take(whole(std::move(sets)));
    uint64_t part_bytes = kPartBytes;
    for (const auto& [name, value] : process_) part_bytes += name.size() + value.size();
    if (const Status paid = spend_text(budget_, services.size() * part_bytes, limits_); !paid) {
      for (size_t i = 0; i < columns_.size(); ++i) receiver.refuse(services[0], paid.error());
      return;
    }
    std::vector<std::vector<uint32_t>> rows_of(services.size());
    for (uint32_t row = 0; row < rows_.size(); ++row) rows_of[rows_[row].labels.service].push_back(row);
    for (size_t i = 0; i < services.size(); ++i) {
      if (!rows_of[i].empty()) receiver.take(part_of(services[i], rows_of[i], sets));
    }
  }

 private:
  struct Row {
    uint32_t stack = 0;
    SampleLabels::Id labels;

    bool operator==(const Row&) const = default;
  };

  struct Tally {
    size_t empty = 0;   // Samples with neither values nor time stamps.
    size_t uneven = 0;  // Samples with both, in different numbers.
  };

  [[gnu::flatten]] Status read_samples(const Record& record, const SampleType& type, std::vector<int64_t>& values) {
    if (rows_.empty()) rows_.reserve(record.sample_count);
    values.reserve(record.sample_count);
    const size_t shared_rows = rows_.size();
    SampleFields sample;
    Tally tally;
    Status status;
    size_t number = 0;
    const bool whole = for_each_sample(record, [&](std::string_view bytes) {
      const std::optional<Row> row = read_row(bytes, sample, status);
      if (!row) return false;
      const int64_t value = value_of(sample, type, tally);
      if (number < shared_rows && rows_[number] == *row) {
        values[number++] = value;
        return true;
      }
      const uint64_t frames = dictionary_.stacks[row->stack].frames;
      if (frames > budget_.frames) return set(status, too_many_frames(limits_));
      budget_.frames -= frames;
      ++number;
      rows_.push_back(*row);
      values.push_back(value);
      return true;
    });
    return whole ? report(tally, record, type) : status;
  }

  // After nothing, `status` says why.
  std::optional<Row> read_row(std::string_view bytes, SampleFields& sample, Status& status) {
    if (!sample.read(bytes, message_.layout) || sample.stack >= dictionary_.stacks.size() || sample.overflows) {
      status = explain(bytes);
      return {};
    }
    const std::optional<SampleLabels::Id> labels = labels_.of(sample);
    if (labels) return Row{static_cast<uint32_t>(sample.stack), *labels};
    set(status, Failure(labels_.error()));
    return {};
  }

  [[gnu::noinline]] static bool set(Status& status, Failure failure) {
    status = std::move(failure);
    return false;
  }

  [[gnu::noinline]] Failure explain(std::string_view bytes) const {
    SampleFields sample;
    if (sample.read(bytes, message_.layout)) {
      if (sample.overflows) return fail(Fault::kBadInput, "the values of a sample add up to more than 64 bits hold");
      return out_of_range("a sample", "stack", sample.stack, dictionary_.stacks.size());
    }
    const bool is_older = message_.layout == Layout::kValuesFirst;
    if (!sample.read(bytes, is_older ? Layout::kAttributesFirst : Layout::kValuesFirst))
      return dictionary_.damaged(bytes, "a sample");
    return fail(Fault::kBadInput, fmt::format("a sample is in the layout of OTLP {}, but the message is read as {}",
                                              is_older ? "1.10" : "1.9", is_older ? "1.9" : "1.10"));
  }

  static int64_t value_of(const SampleFields& sample, const SampleType& type, Tally& tally) {
    const auto events = static_cast<int64_t>(sample.timestamps);
    if (sample.is_well_formed()) return sample.values == 0 ? events : sample.sum;
    // Several events cannot count 1 in all, so that is what each counts.
    if (sample.values == 1 && sample.sum == 1 && type.unit == "count") return events;
    ++(sample.values == 0 ? tally.empty : tally.uneven);
    return sample.sum;
  }

  [[gnu::noinline]] Status report(const Tally& tally, const Record& record, const SampleType& type) {
    if (tally.empty > 0 && tally.empty == record.sample_count)
      return fail(Fault::kBadInput, "none of its samples has a value or a time stamp");
    if (tally.empty > 0) warn(type, fmt::format("has samples with no value and no time stamp, {} in all", tally.empty));
    if (tally.uneven > 0) {
      warn(type, fmt::format("has samples with another number of values than of time stamps, {} in all; their values "
                             "were added up",
                             tally.uneven));
    }
    return {};
  }

  void warn(const SampleType& type, std::string_view what) {
    warnings_.push_back(fmt::format("the profile of {} {}", in_quotes(type.name), what));
  }

  // With no samples yet.
  Part start_part() {
    Part part{.labels = process_, .first_record = first_, .record_count = columns_.size()};
    part.profile.metadata = {
        .time = in_range(head_.time), .duration = in_range(head_.duration), .period = measures_[0].period};
    part.profile.warnings = std::exchange(warnings_, {});
    return part;
  }

  Part whole(std::vector<LabelSet> sets) {
    Part part = start_part();
    part.profile.label_sets = std::move(sets);
    part.stacks.resize(rows_.size());
    part.profile.samples.resize(rows_.size());
    for (size_t i = 0; i < rows_.size(); ++i) {
      part.stacks[i] = rows_[i].stack;
      part.profile.samples[i].labels = rows_[i].labels.set;
    }
    for (size_t i = 0; i < columns_.size(); ++i)
      part.profile.columns.push_back({measures_[i].type, std::move(columns_[i])});
    complete_columns(part.profile, is_timed_);
    return part;
  }

  Part part_of(const std::string& service, const std::vector<uint32_t>& rows, const std::vector<LabelSet>& sets) {
    Part part = start_part();
    Profile& profile = part.profile;
    if (!service.empty()) part.labels[std::string(kServiceLabel)] = service;
    profile.label_sets.emplace_back();
    std::unordered_map<LabelSetId, LabelSetId> own_ids = {{kNoLabels, kNoLabels}};
    for (const uint32_t row : rows) {
      const LabelSetId set = rows_[row].labels.set;
      const auto [own, is_new] = own_ids.emplace(set, static_cast<LabelSetId>(profile.label_sets.size()));
      if (is_new) profile.label_sets.push_back(sets[at(set)]);
      profile.samples.push_back({.labels = own->second});
      part.stacks.push_back(rows_[row].stack);
    }
    for (size_t i = 0; i < columns_.size(); ++i) {
      std::vector<int64_t> values(rows.size());
      std::transform(rows.begin(), rows.end(), values.begin(), [&](uint32_t row) { return columns_[i][row]; });
      profile.columns.push_back({measures_[i].type, std::move(values)});
    }
    complete_columns(profile, is_timed_);
    return part;
  }

  const Message& message_;
  const Dictionary& dictionary_;
  size_t first_;
  const Record& head_;
  Labels process_;
  const Limits& limits_;
  Budget& budget_;
  SampleLabels labels_;
  std::vector<Row> rows_;
  std::vector<Measure> measures_;
  std::vector<std::vector<int64_t>> columns_;  // Each ends at the last row that there was when it was added.
  std::vector<std::string> warnings_;
  bool is_timed_ = false;  // The message has the time that its samples stand for, which must not count twice.
};

class PartReader {
 public:
  PartReader(const Message& message, const Limits& limits, Budget& budget, const PartReceiver& receiver)
      : message_(message), limits_(limits), budget_(budget), receiver_(receiver), timed_(timed_records(message)) {}

  void read() && {
    for (size_t index = 0; index < message_.records.size(); ++index) {
      const Status status = in_context(fmt::format("profile {}", index + 1), add(index));
      if (!status) receiver_.refuse(table_ ? std::string_view(table_->service()) : "", status.error());
    }
    close_table();
  }

 private:
  Status add(size_t index) {
    const Record& record = message_.records[index];
    if (record.sample_count == 0 && record.type.type == 0) return {};
    Result<Measure> measure = measure_of(record, *message_.dictionary);
    if (!table_ || !measure || !table_->has_room_for(record, *measure)) {
      close_table();
      INGLE_TRY(spend_text(budget_, kPartBytes, limits_));
      INGLE_ASSIGN(Labels process, process_labels(record, *message_.dictionary, limits_, budget_));
      table_ = std::make_unique<Table>(message_, index, std::move(process), limits_, budget_);
    }
    return measure ? table_->add(record, std::move(*measure)) : Failure(measure.error());
  }

  void close_table() {
    if (table_) std::move(*table_).hand_over(receiver_, timed_);
    table_.reset();
  }

  const Message& message_;
  const Limits& limits_;
  Budget& budget_;
  const PartReceiver& receiver_;
  TimedRecords timed_;
  std::unique_ptr<Table> table_;
};

}  // namespace

void read_parts(const Message& message, const Limits& limits, Budget& budget, const PartReceiver& receiver) {
  PartReader(message, limits, budget, receiver).read();
}

}  // namespace ingle::otlp

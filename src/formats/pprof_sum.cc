#include "formats/pprof_sum.h"

#include <algorithm>

#include "formats/pprof/convert.h"

namespace ingle::pprof {
namespace {

// The profile's columns and metadata, without samples.
Profile header_of(const Message& message) {
  ProfileBuilder header;
  add_header(message, header.samples());
  return std::move(header).finish();
}

}  // namespace

class Sum::State {
 public:
  Status add(const DigestedMessage& digested) {
    const Message& message = digested.message;
    const Profile header = header_of(message);
    if (has_other_units(header)) return out_.add(to_profile(message));
    INGLE_TRY(out_.add(header));
    const std::vector<uint32_t> rows = find_rows(digested);
    for (size_t column = 0; column < header.columns.size(); ++column) {
      add_values(message, column, rows, find_column(header.columns[column].type.name));
    }
    return {};
  }

  Profile finish() && { return std::move(out_).finish(); }

 private:
  size_t find_column(const std::string& name) {
    const std::vector<Column>& columns = out_.samples().columns();
    return std::find_if(columns.begin(), columns.end(), [&](const Column& c) { return c.type.name == name; }) -
           columns.begin();
  }

  bool has_other_units(const Profile& header) {
    const std::vector<Column>& known = out_.samples().columns();
    return std::any_of(header.columns.begin(), header.columns.end(), [&](const Column& column) {
      const size_t same = find_column(column.type.name);
      return same < known.size() && known[same].type.unit != column.type.unit;
    });
  }

  std::vector<uint32_t> find_rows(const DigestedMessage& in) {
    Converter converter(in.message, out_);
    std::vector<FrameRun> runs(in.locations.size());
    const auto run_of = [&](Index location) {
      FrameRun& run = runs[location];
      if (run.end != 0) return run;
      return run =
                 runs_.find_or_add(in.locations[location], [&] { return converter.append_frames(location, frames_); });
    };
    std::vector<uint32_t> rows(in.samples.size());
    for (size_t i = 0; i < rows.size(); ++i) {
      if (const size_t ahead = i + decltype(rows_)::kLookAhead; ahead < rows.size()) rows_.prefetch(in.samples[ahead]);
      rows[i] = rows_.find_or_add(in.samples[i], [&] {
        const Sample& sample = in.message.samples[i];
        const auto stack = in.message.stack_of(sample);
        for (const Index location : stack) runs_.prefetch(in.locations[location]);
        const NodeId node = converter.add_stack(stack, frames_, run_of);
        return static_cast<uint32_t>(out_.samples().row({node, converter.add_labels(in.message.labels_of(sample))}));
      });
    }
    return rows;
  }

  void add_values(const Message& message, size_t column, const std::vector<uint32_t>& rows, size_t target) {
    SampleBuilder& out = out_.samples();
    for (size_t i = 0; i < rows.size(); ++i) {
      const auto* sums = std::get_if<std::vector<int64_t>>(&out.columns()[target].values);
      const size_t later = rows[std::min(i + DigestTable<uint32_t>::kLookAhead, rows.size() - 1)];
      if (sums != nullptr && later < sums->size()) __builtin_prefetch(&(*sums)[later]);
      out.add(rows[i], target, message.values_of(message.samples[i])[column]);
    }
  }

  ProfileBuilder out_;
  DigestTable<uint32_t> rows_;
  DigestTable<FrameRun> runs_;  // In frames_.
  std::vector<FrameId> frames_;
};

Sum::Sum() : state_(std::make_unique<State>()) {}
Sum::~Sum() = default;

Status Sum::add(const DigestedMessage& digested) { return state_->add(digested); }

Profile Sum::finish() && { return std::move(*state_).finish(); }

}  // namespace ingle::pprof

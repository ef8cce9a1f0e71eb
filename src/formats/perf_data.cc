// A file is a header, the attributes of its events, the records, and last the features, such as build ids. It is read
// from front to back, so it may come through a pipe or be compressed as a whole.
#include "formats/perf_data.h"

#include <fmt/core.h>
#include <linux/perf_event.h>

#include <algorithm>

#include "base/byte_stream.h"
#include "formats/perf/tally.h"

namespace ingle {
namespace {

using perf::Feature;
using perf::Fields;

constexpr size_t kFileHeaderBytes = 104;
constexpr size_t kSectionBytes = 16;
constexpr size_t kStepBytes = size_t{256} << 10;  // More than a record can have.

// Input hands out binary data as it is, in runs that end at any byte 10.
class Content : public ByteStream {
 public:
  explicit Content(Input& input) : input_(input) {}

 private:
  Result<size_t> produce(std::span<char> room) override {
    if (run_.empty()) {
      INGLE_ASSIGN(run_, input_.next_lines());
    }
    const size_t size = run_.copy(room.data(), room.size());
    run_.remove_prefix(size);
    return size;
  }

  Input& input_;
  std::string_view run_;
};

struct Section {
  uint64_t offset = 0;
  uint64_t size = 0;

  uint64_t end() const { return offset + std::min(size, UINT64_MAX - offset); }
};

Section read_section(Fields& fields) { return {fields.u64(), fields.u64()}; }

class Reader : perf::Listener {
 public:
  Reader(Input& input, const Limits& limits)
      : limits_(limits), content_(input), tally_(limits), recording_(*this, limits) {}

  Result<Profile> read() && {
    INGLE_TRY(content_.fill(kFileHeaderBytes));
    Fields header(content_.window());
    header.bytes(perf::kMagic.size());
    INGLE_TRY(header.u64() == perf::kPipeHeaderBytes ? read_pipe() : read_file(header));
    INGLE_TRY(recording_.play_until(UINT64_MAX));
    std::vector<std::string> warnings = recording_.take_warnings();
    if (!cut_off_.empty()) warnings.insert(warnings.begin(), cut_off_);
    if (tally_.empty()) {
      return fail(Fault::kBadInput, "the recording has no samples; " +
                                        (warnings.empty() ? "record for longer, or more often" : warnings[0]));
    }
    Profile profile = std::move(tally_).finish(recording_);
    profile.warnings.insert(profile.warnings.end(), warnings.begin(), warnings.end());
    return profile;
  }

 private:
  Status on_hit(const perf::Machine& /*machine*/, const perf::Hit& hit) override {
    if (hit.thread->name != comm_) {
      comm_ = hit.thread->name;
      labels_ = tally_.intern({{.key = "comm", .text = comm_}});
    }
    return tally_.add(hit, labels_);
  }

  Status read_pipe() {
    content_.consume(perf::kPipeHeaderBytes);
    INGLE_TRY(read_records(UINT64_MAX));
    if (!content_.window().empty()) note_cut_off("within a record");
    return {};
  }

  Status read_file(Fields header) {
    const uint64_t entry_bytes = header.u64();
    const Section attributes = read_section(header);
    const Section records = read_section(header);
    read_section(header);
    const uint64_t features = header.u64();
    if (header.failed()) return fail(Fault::kBadInput, "the file ends within its header");
    if (has(features, Feature::kFolder)) return recording_.take_feature(Feature::kFolder, {});
    INGLE_TRY(read_events(attributes, entry_bytes));
    INGLE_TRY(skip_to(records.offset));
    // perf fills the size in when it finishes.
    INGLE_TRY(read_records(records.size == 0 ? UINT64_MAX : records.end()));
    if (records.size != 0 && content_.position() == records.end()) return read_features(features);
    if (records.size != 0 && content_.position() + content_.window().size() >= records.end()) {
      return fail(Fault::kBadInput, fmt::format("the record at byte {} runs past the end of the records, at byte {}",
                                                content_.position(), records.end()));
    }
    note_cut_off("before perf had finished it, so its last samples and its list of build ids are missing");
    return {};
  }

  // Nothing is consumed yet, so the window starts at the start of the file.
  Status read_events(const Section& section, uint64_t entry_bytes) {
    if (entry_bytes < PERF_ATTR_SIZE_VER0 + kSectionBytes || section.size < entry_bytes) {
      return fail(Fault::kBadInput, "the header describes no event");
    }
    uint64_t id_bytes = 0;
    for (uint64_t i = 0; i < section.size / entry_bytes; ++i) {
      INGLE_ASSIGN(const std::string_view all, front_part(section));
      const std::string entry(all.substr(i * entry_bytes, entry_bytes));
      Fields fields(entry);
      const std::string_view attributes = fields.bytes(entry_bytes - kSectionBytes);
      INGLE_ASSIGN(const std::string_view ids, front_part(read_section(fields)));
      id_bytes += ids.size();
      if (id_bytes > content_.window().size()) return fail(Fault::kBadInput, "the ids of the events overlap");
      INGLE_TRY(recording_.events().add(attributes, ids, limits_));
    }
    return {};
  }

  Result<std::string_view> front_part(const Section& section) {
    if (section.size == 0) return std::string_view();
    INGLE_TRY(fill(section.end()));
    if (section.end() <= content_.window().size()) return content_.window().substr(section.offset, section.size);
    return fail(Fault::kBadInput, fmt::format("the file ends at byte {}, and its events are described up to byte {}",
                                              content_.window().size(), section.end()));
  }

  // By steps, since a damaged size must not decide how much memory is taken.
  Status fill(uint64_t size) {
    while (!content_.ended() && content_.window().size() < size) {
      if (content_.window().size() > limits_.max_profile_bytes) {
        return over_limit("a part of the header", limits_.max_profile_bytes, "max_profile_bytes");
      }
      INGLE_TRY(content_.fill(std::min<uint64_t>(size, 2 * content_.window().size() + kStepBytes)));
    }
    return {};
  }

  // Or to the end of the file.
  Status skip_to(uint64_t offset) {
    while (content_.position() < offset) {
      INGLE_TRY(content_.fill(1));
      if (content_.window().empty()) break;
      content_.consume(std::min<uint64_t>(content_.window().size(), offset - content_.position()));
    }
    return {};
  }

  // Stops before a record that is not whole.
  Status read_records(uint64_t end) {
    for (;;) {
      INGLE_TRY(content_.fill(kStepBytes));
      INGLE_ASSIGN(const size_t taken, recording_.take(content_.window().substr(0, end - content_.position())));
      if (taken == 0) return {};
      content_.consume(taken);
    }
  }

  static bool has(uint64_t features, Feature feature) { return (features >> static_cast<int>(feature) & 1) != 0; }

  // A table with a section for each bit that is set, and then those sections.
  Status read_features(uint64_t features) {
    INGLE_TRY(content_.fill(64 * kSectionBytes));
    Fields table(content_.window());
    std::vector<std::pair<Section, Feature>> wanted;
    for (uint64_t left = features; left != 0; left &= left - 1) {
      const Feature feature{static_cast<uint64_t>(std::countr_zero(left))};
      const Section section = read_section(table);
      if (feature == Feature::kBuildIds || feature == Feature::kEventNames || feature == Feature::kClock) {
        wanted.emplace_back(section, feature);
      }
    }
    bool is_whole = !table.failed();
    std::sort(wanted.begin(), wanted.end(), [](auto& a, auto& b) { return a.first.offset < b.first.offset; });
    for (const auto& [section, feature] : wanted) {
      INGLE_TRY(skip_to(section.offset));
      INGLE_TRY(fill(section.size));
      const bool is_there = content_.position() == section.offset;
      if (is_there) INGLE_TRY(recording_.take_feature(feature, content_.window().substr(0, section.size)));
      is_whole = is_whole && is_there && content_.window().size() >= section.size;
    }
    if (!is_whole) note_cut_off("after its samples, so build ids or the names of events may be missing");
    return {};
  }

  void note_cut_off(std::string_view where) {
    cut_off_ =
        fmt::format("the recording was cut off at byte {}, {}", content_.position() + content_.window().size(), where);
  }

  const Limits& limits_;
  Content content_;
  perf::Tally tally_;
  perf::Recording recording_;
  std::string comm_;  // Of the last sample, with its labels.
  LabelSetId labels_ = kNoLabels;
  std::string cut_off_;
};

}  // namespace

bool looks_like_perf_data(std::string_view start) { return start.starts_with(perf::kMagic); }

Result<Profile> read_perf_data(Input& input, const Limits& limits) { return Reader(input, limits).read(); }

}  // namespace ingle

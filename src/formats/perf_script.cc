// A sample is a header line, and then its call chain if it has one. It lasts until the next header, so that blank lines
// and stray messages do not split it.
#include "formats/perf_script.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "formats/lines.h"
#include "formats/perf_script/line.h"
#include "formats/perf_script/samples.h"

namespace ingle {
namespace {

using perf::FrameLine;
using perf::Header;

constexpr size_t kNowhere = std::string_view::npos;
constexpr size_t kSniffedBytes = size_t{64} << 10;
constexpr size_t kPaddedWidth = 17;  // A tab or a blank, and an address of 16 columns.

bool is_comment(std::string_view line) { return line == "#" || line.starts_with("# ") || line.starts_with("#\t"); }

// Just as perf prints a frame of a call chain.
bool is_chain_frame(std::string_view line, const FrameLine& frame) {
  return line[0] == '\t' && frame.width == kPaddedWidth && !frame.place.starts_with('\t');
}

bool has_module(const FrameLine& frame) {
  const perf::Place place = perf::parse_place(frame.place);
  return place.inlined || !place.module.empty();
}

bool has_path(const FrameLine& frame) { return perf::parse_place(frame.place).has_path(); }

// Unlike the last word of "Processed 12 events:".
bool is_like_event(std::string_view name) {
  return name == "cycles" || name == "instructions" || name == "branches" || name == "faults" || name == "cs" ||
         (!name.empty() && is_letter(name[0]) && name.find_first_of("-_:/") != kNowhere);
}

// Not a padded count, as folded stacks may end in.
bool is_sure_frame(const FrameLine& frame) {
  if (frame.width < kPaddedWidth) return has_path(frame);
  if (!frame.place.empty()) return !is_digit(frame.place.back()) || frame.place.find("+0x") != kNowhere;
  return frame.address.size() >= 12 || frame.address.find_first_of("abcdef") != kNowhere;
}

// A line from --show-mmap-events and the like, or from -F metric.
bool is_side_record(std::string_view line, const Header& header) {
  return header.event == "metric" || header.event.starts_with("PERF_RECORD_") ||
         ((header.event.empty() || !header.has_time) && line.find("PERF_RECORD_") != kNowhere);
}

class Reader {
 public:
  Reader(Input& input, const Limits& limits, bool all_addresses) : lines_(input), samples_(limits, all_addresses) {}

  Result<Profile> read() && {
    while (const std::optional<std::string_view> line = lines_.next()) {
      if (Status status = read_line(*line); !status) {
        return Failure(in_context(fmt::format("line {}", lines_.number()), std::move(status)).error());
      }
    }
    INGLE_TRY(settle_doubt(false));
    if (lost_ != 0) samples_.warn(fmt::format("perf lost {} samples while it recorded", lost_));
    return std::move(samples_).finish(lines_);
  }

 private:
  enum class After { kGap, kHeader, kFrame };
  enum class Headers { kNone, kDoubtful, kSure };  // The best that the file has had.

  // A line that is a header only if a frame follows it, such as a thread's name alone.
  struct Doubt {
    std::string line;
    uint64_t number = 0;
  };

  Status read_line(std::string_view line) {
    if (line.empty()) {
      after_ = After::kGap;
      return settle_doubt(false);
    }
    const std::optional<FrameLine> frame = perf::split_address(line);
    if (frame && is_chain_frame(line, *frame)) {
      tabbed_ = true;
      return read_frame(line, *frame);
    }
    if (is_comment(line)) return {};
    const Header header = perf::parse_header(line);
    if (is_side_record(line, header)) return read_side_record(line);
    const std::optional<FrameLine> only = perf::frame_in_tail(header.tail);
    if (is_sure_header(header, only, frame)) return read_header(header, only);
    return read_other(line, frame, only);
  }

  bool is_sure_header(const Header& header, const std::optional<FrameLine>& only,
                      const std::optional<FrameLine>& frame) const {
    const bool has_fields = header.has_thread || header.period || !header.comm.empty() || !header.event.empty();
    const bool padded = only && only->width >= kPaddedWidth;
    if (frame && !padded && frame->width >= 16) return header.has_time && !header.event.empty();
    if (header.has_time || (padded && has_fields)) return true;
    if (header.event.empty() || (frame && header.comm.empty() && has_module(*frame))) return false;
    const bool numbered = header.has_thread || header.period;
    return samples_.has_event(header.event) || (numbered && (only || is_like_event(header.event)));
  }

  Status read_header(const Header& header, const std::optional<FrameLine>& only) {
    const bool new_event = headers_ == Headers::kSure && lines_.unfinished() && !samples_.has_event(header.event);
    if ((new_event && !only) || (only && is_cut_off(*only))) return skip_cut_off();
    INGLE_TRY(settle_doubt(false));
    INGLE_TRY(open(header, Headers::kSure));
    if (only) samples_.set_only_frame(*only);
    after_ = only ? After::kFrame : After::kHeader;
    return {};
  }

  Status open(const Header& header, Headers kind) {
    // Frames before the first header are the end of a sample whose start is gone, as after `tail`.
    if (headers_ == Headers::kNone && first_chain_.number != 0 && headless_samples_ == 1) {
      lines_.skip(first_chain_.number, first_chain_.line, samples_.chain_length());
      samples_.discard();
    }
    headers_ = std::max(headers_, kind);
    return samples_.open(header);
  }

  Status read_frame(std::string_view line, const FrameLine& frame) {
    if (is_cut_off(frame)) return skip_cut_off();
    if (doubt_.number != 0) {
      INGLE_TRY(settle_doubt(true));
    } else if (headers_ == Headers::kNone && (after_ == After::kGap || !samples_.is_open())) {
      if (headless_samples_++ == 0) first_chain_ = {std::string(line), lines_.number()};
      INGLE_TRY(samples_.open({}));
    }
    after_ = After::kFrame;
    return samples_.add_frame(frame);
  }

  Status read_other(std::string_view line, const std::optional<FrameLine>& frame,
                    const std::optional<FrameLine>& only) {
    const bool may_be_source = after_ == After::kFrame && is_blank(line[0]) && !(frame && frame->width >= 16);
    if (const auto source = may_be_source ? perf::parse_source_line(line) : std::nullopt) {
      samples_.set_source(*source);
      return {};
    }
    // With neither a header nor a call chain, each frame is a sample.
    if (headers_ == Headers::kNone && !tabbed_ && only && line[0] == ' ' && only->width == kPaddedWidth) {
      INGLE_TRY(samples_.open({}));
      samples_.set_only_frame(*only);
      after_ = After::kFrame;
      return {};
    }
    if (samples_.is_open() && perf::is_sample_detail(line)) {
      after_ = After::kGap;  // It takes the place of the blank line.
      return {};
    }
    if (frame && is_loose_frame(*frame)) return read_frame(line, *frame);
    const bool starts_block = after_ == After::kGap || doubt_.number != 0 || !samples_.is_open();
    INGLE_TRY(settle_doubt(false));
    if (starts_block) {
      doubt_ = {std::string(line), lines_.number()};
    } else {
      lines_.skip();
    }
    return {};
  }

  // A frame that is not padded as perf pads it: from an old perf or another tool, or after an editor.
  bool is_loose_frame(const FrameLine& frame) const {
    if (frame.width >= 16 || has_module(frame) || frame.place.find("+0x") != kNowhere) return true;
    return !tabbed_ && after_ != After::kGap && !samples_.has_modules() && frame.width > frame.address.size();
  }

  Status settle_doubt(bool frame_follows) {
    if (doubt_.number == 0) return {};
    const Doubt doubt = std::exchange(doubt_, {});
    const Header header = perf::parse_header(doubt.line);
    // Where all headers are like this, one between blank lines is a sample with an empty call chain.
    const bool stands_alone = headers_ == Headers::kDoubtful && after_ == After::kGap && header.comm.size() < 16 &&
                              samples_.has_event(header.event);
    if (frame_follows || stands_alone) return open(header, Headers::kDoubtful);
    lines_.skip(doubt.number, doubt.line);
    return {};
  }

  Status read_side_record(std::string_view line) {
    constexpr std::string_view kLost = "PERF_RECORD_LOST lost ";
    if (const size_t at = line.find(kLost); at != kNowhere) {
      lost_ += std::clamp<int64_t>(parse_integer(line.substr(at + kLost.size())).value_or(0), 0, INT32_MAX);
    }
    after_ = After::kGap;
    return settle_doubt(false);
  }

  bool is_cut_off(const FrameLine& frame) const {
    if (!lines_.unfinished() || !samples_.has_modules()) return false;
    // What is left of "f<int (long)>" ends like a module.
    const perf::Place place = perf::parse_place(frame.place);
    return !place.inlined && !place.has_path() && (place.module.empty() || !samples_.has_bare_modules());
  }

  Status skip_cut_off() {
    lines_.skip();
    return {};
  }

  LineReader lines_;
  perf::Samples samples_;
  After after_ = After::kGap;
  Headers headers_ = Headers::kNone;
  bool tabbed_ = false;  // There has been a frame for which is_chain_frame() holds.
  Doubt doubt_;          // Its number is 0 if there is none.
  Doubt first_chain_;
  uint64_t headless_samples_ = 0;
  uint64_t lost_ = 0;
};

bool is_sign_of_perf(std::string_view line) {
  if (is_comment(line)) return line.starts_with("# captured on") || line.starts_with("# perf version");
  if (const auto frame = perf::split_address(line)) {
    if (is_chain_frame(line, *frame) || (is_blank(line[0]) ? is_sure_frame(*frame) : has_path(*frame))) return true;
  }
  const Header header = perf::parse_header(line);
  if (header.comm.find(';') != kNowhere) return false;  // A folded stack.
  if (header.has_time && (header.has_thread || !header.event.empty() || header.period)) return true;
  if (const auto only = perf::frame_in_tail(header.tail); only && is_sure_frame(*only)) return true;
  return (header.has_thread || header.period) && is_like_event(header.event) && header.tail.empty();
}

}  // namespace

bool looks_like_perf_script(std::string_view start) {
  std::string_view rest = start.substr(0, kSniffedBytes);
  if (rest.find('\0') != kNowhere) return false;
  while (!rest.empty()) {
    const std::string_view line = take_line(rest);
    if (!line.empty() && is_sign_of_perf(line)) return true;
  }
  return false;
}

Result<Profile> read_perf_script(Input& input, const Limits& limits) { return Reader(input, limits, false).read(); }

Result<Profile> read_perf_script_with_addresses(Input& input, const Limits& limits) {
  return Reader(input, limits, true).read();
}

}  // namespace ingle

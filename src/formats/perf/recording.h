// The records of one `perf record`, as they arrive from a file or from a running perf.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/time.h"
#include "formats/perf/time_order.h"

struct ZSTD_DCtx_s;

namespace ingle::perf {

inline constexpr std::string_view kMagic = "PERFILE2";
inline constexpr size_t kPipeHeaderBytes = 16;  // The magic, and this number.

// Beyond max_profile_bytes, compressed records may expand to this many times their size.
inline constexpr uint64_t kMaxExpansion = 128;

// The optional parts of the header that matter here, by their bits. A file has them after its records.
enum class Feature : uint64_t { kBuildIds = 2, kEventNames = 12, kFolder = 24, kClock = 29 };

using BuildIds = std::map<std::string, std::string, std::less<>>;  // By file.

class Recording {
 public:
  // Both must outlive it.
  Recording(Listener& listener, const Limits& limits);

  Events& events() { return events_; }
  const Events& events() const { return events_; }

  // Takes the whole records at the front of `bytes`, and returns their size. The rest must be given again, with more.
  Result<size_t> take(std::string_view bytes);
  Status take_feature(Feature feature, std::string_view content);

  // Plays the records that wait, up to a time before which the caller knows that no more will come.
  Status play_until(uint64_t time) { return order_.play_until(time); }

  // Those that the records of the mappings do not hold themselves.
  const BuildIds& build_ids() const { return build_ids_; }
  // Of a sample's time, if the recording relates its clock to the calendar.
  std::optional<Nanos> time_of_day(uint64_t time) const;

  // Of what was lost or passed over since the last call.
  std::vector<std::string> take_warnings();

 private:
  struct FreeExpander {
    void operator()(ZSTD_DCtx_s* expander) const;
  };

  Status take_record(const Record& record);
  Status expand(const Record& record);
  Status take_expanded();
  void take_build_id(const Record& record);

  const Limits& limits_;
  Events events_;
  Replay replay_;
  TimeOrder order_;
  BuildIds build_ids_;
  std::optional<uint64_t> clock_offset_;  // Wraps around.
  uint64_t position_ = 0;                 // Within the records.
  uint64_t bytes_to_skip_ = 0;            // Of a payload that follows its record.
  bool has_traces_ = false;

  std::unique_ptr<ZSTD_DCtx_s, FreeExpander> expander_;  // One stream runs through all the compressed records.
  std::string expanded_;
  uint64_t all_expanded_bytes_ = 0;
};

}  // namespace ingle::perf

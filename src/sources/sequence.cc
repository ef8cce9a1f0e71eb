#include "sources/sequence.h"

#include <algorithm>

#include "base/gzip.h"
#include "formats/formats.h"
#include "formats/pprof.h"
#include "formats/pprof_message.h"
#include "sources/sources.h"

namespace ingle {
namespace {

// Deltas are made of pprof, plain or gzipped. Other compression is taken off, and Go's text is converted. The rest
// stays as it is, for the subtraction to refuse.
std::string as_pprof(std::string bytes, const Limits& limits) {
  Result<Input> input = Input::of_bytes(bytes, limits);
  const Result<const Format*> format = input ? detect_format(*input) : Failure(input.error());
  if (format && (*format)->name == "legacy-pprof") {
    const Result<Profile> profile = read_profile(*input, limits);
    return profile ? write_pprof(*profile) : bytes;
  }
  if (!format || (*format)->name != "pprof" || bytes.starts_with("\x1f\x8b")) return bytes;
  return std::string(input->whole().value_or(bytes));
}

}  // namespace

Result<std::vector<NamedBytes>> load_sequence(const std::vector<std::string>& sources, const Limits& limits) {
  INGLE_ASSIGN(const std::vector<std::string> expanded, expand_folders(sources));
  Gzip gzip;
  std::vector<NamedBytes> sequence;
  std::vector<size_t> places;  // Of the stamped profiles.
  std::vector<std::pair<int64_t, NamedBytes>> stamped;
  for (const std::string& source : expanded) {
    INGLE_ASSIGN(std::string bytes, fetch_source(source, limits));
    bytes = as_pprof(std::move(bytes), limits);
    const int64_t time = pprof::peek_times(gzip.expand(bytes, limits.max_profile_bytes).value_or("")).time_nanos;
    sequence.push_back({source_name(source), std::move(bytes)});
    if (time == 0) continue;
    places.push_back(sequence.size() - 1);
    stamped.emplace_back(time, std::move(sequence.back()));
  }
  std::stable_sort(stamped.begin(), stamped.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
  for (size_t i = 0; i < places.size(); ++i) sequence[places[i]] = std::move(stamped[i].second);
  return sequence;
}

}  // namespace ingle

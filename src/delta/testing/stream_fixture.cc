#include "delta/testing/stream_fixture.h"

namespace ingle::testing {

Samples StreamFixture::next(const MadeProfile& profile, const Encoding& encoding, bool restarted) {
  return next_bytes(encode(profile, encoding), restarted);
}

Samples StreamFixture::next_bytes(std::string_view bytes, bool restarted) {
  step = must(stream.next(bytes, scratch, restarted));
  written = step.profile.empty() ? pprof::Message() : must(pprof::parse(step.profile));
  Samples samples;
  for (const pprof::Sample& sample : written.samples) {
    std::string names;
    for (const pprof::Index location : written.stack_of(sample)) {
      for (const pprof::Line& line : written.lines_of(written.locations[location])) {
        names.append(names.empty() ? "" : " ").append(written.strings[written.functions[line.function].name]);
      }
    }
    samples.emplace(names, std::vector(written.values_of(sample).begin(), written.values_of(sample).end()));
  }
  return samples;
}

MadeProfile totals(const std::map<std::string, int64_t>& values) {
  MadeProfile profile;
  for (const auto& [names, value] : values) profile.samples.push_back({stack(names), {value}});
  return profile;
}

MadeProfile totals_among_others(const std::map<std::string, int64_t>& values) {
  MadeProfile profile = totals(values);
  for (int i = 0; i < 100; ++i) profile.samples.push_back({stack("other" + std::to_string(i)), {1000}});
  return profile;
}

MadeProfile contention(int samples, int first) {
  MadeProfile profile = {.types = {{"contentions", "count"}, {"delay", "nanoseconds"}}};
  const std::vector<MadeLocation> frames = stack("lock handle main");
  for (int i = first; i < first + samples; ++i) profile.samples.push_back({frames, {1, 1}, {{"lock", "", i + 1}}});
  return profile;
}

}  // namespace ingle::testing

#include "profile/exposure.h"

#include <fmt/core.h>

#include <charconv>

namespace ingle {
namespace {

// pprof does not print a comment that starts with #.
std::string start_of_note(const Metadata& metadata, const SampleType& type) {
  return fmt::format("# The exposure of {} over these {} ns is ", type.name, metadata.duration);
}

double usual_exposure(const Metadata& metadata, const SampleType& type) {
  return type.kind == Kind::kGauge ? 1 : to_seconds(metadata.duration);
}

}  // namespace

void note_exposure(Metadata& metadata, const SampleType& type, double exposure) {
  if (exposure > 0 && exposure != usual_exposure(metadata, type))
    metadata.comments.push_back(fmt::format("{}{}", start_of_note(metadata, type), exposure));
}

double exposure_of(const Metadata& metadata, const SampleType& type) {
  const std::string start = start_of_note(metadata, type);
  for (const std::string& comment : metadata.comments) {
    double noted = 0;
    if (comment.starts_with(start)) std::from_chars(&comment[start.size()], comment.data() + comment.size(), noted);
    if (noted >= 1e-9 && noted <= 1e18) return noted;  // Far beyond these, rates and their squares overflow.
  }
  return usual_exposure(metadata, type);
}

}  // namespace ingle

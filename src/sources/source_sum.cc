#include "sources/source_sum.h"

#include <fmt/core.h>

#include <algorithm>

#include "formats/formats.h"
#include "formats/pprof/convert.h"
#include "symbols/demangle.h"

namespace ingle {
namespace {

constexpr size_t kMaxWarnings = 10;

Result<pprof::Message> parse_whole(Input& input, const Limits& limits) {
  INGLE_ASSIGN(const std::string_view bytes, input.whole());
  return pprof::parse_within(bytes, limits);
}

}  // namespace

Result<Addend> Addend::read(Input input, const Limits& limits, Reader reader) {
  INGLE_ASSIGN(const Format* format, detect_format(input));
  if (!format->has_digests) {
    INGLE_ASSIGN(Profile profile, reader(input, limits));
    return Addend(std::in_place, std::move(profile));
  }
  INGLE_ASSIGN(pprof::Message message, in_context("as pprof", parse_whole(input, limits)));
  return Addend(std::in_place, Pprof{std::move(input), pprof::DigestedMessage(std::move(message))});
}

Status SourceSum::add(const std::string& name, Addend addend) {
  const auto* file = std::get_if<Addend::Pprof>(&addend.content_);
  if (file == nullptr) return add_profile(name, std::get<Profile>(std::move(addend.content_)));
  if (mixed_) return add_profile(name, with_demangled_names(pprof::to_profile(file->digested.message)));
  return in_context(name, leading_pprof_.add(file->digested));
}

Status SourceSum::add_profile(const std::string& name, Profile profile) {
  if (!mixed_) INGLE_TRY(mixed_.emplace().add(with_demangled_names(std::move(leading_pprof_).finish())));
  note(name, std::exchange(profile.warnings, {}));
  return in_context(name, mixed_->add(profile));
}

void SourceSum::note(const std::string& name, const std::vector<std::string>& warnings) {
  for (const std::string& text : warnings) {
    const auto same =
        std::find_if(warnings_.begin(), warnings_.end(), [&](const Warning& w) { return w.text == text; });
    if (same != warnings_.end()) {
      ++same->more_sources;
    } else if (warnings_.size() < kMaxWarnings) {
      warnings_.push_back({text, name});
    } else {
      ++warnings_left_out_;
    }
  }
}

Profile SourceSum::finish() && {
  Profile sum = mixed_ ? std::move(*mixed_).finish() : with_demangled_names(std::move(leading_pprof_).finish());
  for (const Warning& warning : warnings_) {
    const std::string others = warning.more_sources == 0 ? "" : fmt::format(" and {} more", warning.more_sources);
    sum.warnings.push_back(fmt::format("{}{}: {}", warning.first_source, others, warning.text));
  }
  if (warnings_left_out_ != 0) {
    sum.warnings.push_back(
        fmt::format("and {} more like these; read a file by itself to see all of its warnings", warnings_left_out_));
  }
  return sum;
}

}  // namespace ingle

#include "query/selection.h"

#include <fmt/core.h>

#include <array>
#include <charconv>

#include "base/text.h"

namespace ingle {
namespace {

constexpr std::string_view kPinPrefix = "pin:";
constexpr std::string_view kProfilePrefix = "profile:";

}  // namespace

std::string ProfileId::text() const { return fmt::format("{:x}-{:x}-{:x}", start, process, body_hash); }

Result<ProfileId> ProfileId::parse(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, '-');
  std::array<uint64_t, 3> numbers{};
  bool valid = parts.size() == numbers.size();
  for (size_t i = 0; valid && i < numbers.size(); ++i) {
    const auto [end, error] = std::from_chars(parts[i].data(), parts[i].data() + parts[i].size(), numbers[i], 16);
    valid = error == std::errc() && end == parts[i].data() + parts[i].size();
  }
  if (!valid || numbers[0] >= kMaxTime)
    return fail(Fault::kUsage, in_quotes(text) + " is not the id of a profile; ingle profiles lists them");
  return ProfileId{static_cast<Nanos>(numbers[0]), numbers[1], numbers[2]};
}

Result<Moment> Moment::parse(std::string_view text, Nanos now) {
  if (text == "last") return Moment{kLast};
  if (text == "peak") return Moment{kPeak};
  const Result<Nanos> time = parse_time(text, now);
  if (!time) return fail(Fault::kUsage, in_quotes(text) + " is not last, peak, or a time such as now-10m");
  return Moment{kTime, *time};
}

Status Selection::set_source(std::string_view text) {
  const std::string_view prefixed = trim(text);
  if (prefixed.starts_with(kPinPrefix) || prefixed.starts_with(kProfilePrefix)) {
    const size_t brace = std::min(prefixed.find('{'), prefixed.size());
    const std::string_view name = trim(prefixed.substr(0, brace).substr(prefixed.find(':') + 1));
    if (name.empty()) return fail(Fault::kUsage, in_quotes(prefixed) + " lacks a name after the colon");
    if (prefixed.starts_with(kPinPrefix)) {
      pin = name;
    } else {
      INGLE_ASSIGN(profile, ProfileId::parse(name));
    }
    text = prefixed.substr(brace);
  }
  INGLE_ASSIGN(selector, Selector::parse(text));
  return {};
}

bool is_stored_source(std::string_view text) {
  return trim(text).starts_with('{') || text.starts_with(kPinPrefix) || text.starts_with(kProfilePrefix);
}

}  // namespace ingle

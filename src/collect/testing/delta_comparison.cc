#include "collect/testing/delta_comparison.h"

#include <algorithm>
#include <string>
#include <vector>

#include "formats/pprof_message.h"

namespace ingle::testing {
namespace {

using delta::Step;

std::string describe(const Result<Step>& step) {
  if (!step) return "a refusal (" + step.error().message + ")";
  return "outcome " + std::to_string(static_cast<int>(step->outcome)) + " with " +
         std::to_string(step->clamped_values) + " clamped values and " + (step->profile.empty() ? "no" : "a") +
         " profile";
}

Failure differ(const std::string& who, const Result<Step>& first, const Result<Step>& second) {
  return fail(Fault::kInternal, who + " give " + describe(first) + " and " + describe(second));
}

Status check_paths(const Result<Step>& best, const Result<Step>& portable) {
  if (describe(best) != describe(portable)) return differ("the best and the portable path", best, portable);
  if (best && best->profile != portable->profile) return fail(Fault::kInternal, "the paths write different bytes");
  return {};
}

Status check_all_used(std::string_view profile) {
  INGLE_ASSIGN(const pprof::Message message, pprof::parse(profile));
  std::vector<bool> locations(message.locations.size());
  std::vector<bool> functions(message.functions.size());
  for (const pprof::Index location : message.stacks) locations[location] = true;
  for (const pprof::Line& line : message.lines) functions[line.function] = true;
  const auto all = [](const std::vector<bool>& used) { return std::count(used.begin(), used.end(), false) == 0; };
  if (all(locations) && all(functions)) return {};
  return fail(Fault::kInternal, "the delta has unused locations or functions");
}

// The two may word a refusal differently.
Status check_against_reference(const Result<Step>& fast, const Result<Step>& reference) {
  if (!fast && !reference) return {};
  if (describe(fast) != describe(reference)) return differ("the fast delta and the reference", fast, reference);
  if (fast->profile.empty()) return {};
  INGLE_TRY(check_same_content(fast->profile, reference->profile));
  return check_all_used(fast->profile);
}

}  // namespace

Result<std::optional<Step>> DeltaComparison::next(std::string_view profile, bool restarted) {
  // With not a byte to spare, so that AddressSanitizer sees any read outside the input.
  const std::vector<char> copy(profile.begin(), profile.end());
  const std::string_view exact(copy.data(), copy.size());
  const Result<Step> best = best_.next(exact, best_scratch_, restarted);
  INGLE_TRY(check_paths(best, portable_.next(exact, portable_scratch_, restarted)));
  INGLE_TRY(check_against_reference(best, reference_.next(exact, restarted)));
  return best ? std::optional(*best) : std::nullopt;
}

}  // namespace ingle::testing

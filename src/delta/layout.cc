#include "delta/layout.h"

#include <fmt/core.h>

#include "delta/delta.h"

namespace ingle::delta {
namespace {

constexpr size_t kUsualBytes = 1 << 14;  // A length below this takes two bytes at most.
constexpr size_t kReadAhead = 1024;

// Samples, mappings, locations, functions and strings.
bool is_listed(uint64_t tag) {
  using namespace profile_field;
  constexpr uint64_t kListed =
      1ULL << kSample | 1ULL << kMapping | 1ULL << kLocation | 1ULL << kFunction | 1ULL << kString;
  return tag < 64 && (kListed >> tag & 1) != 0;
}

Record make_record(size_t start, size_t body, size_t end) {
  return {static_cast<uint32_t>(start), static_cast<uint32_t>(body), static_cast<uint32_t>(end)};
}

}  // namespace

Status Layout::scan(std::string_view input) {
  if (input.empty()) return fail(Fault::kBadInput, "the profile is empty");
  if (input.size() > kMaxProfileBytes) {
    return fail(Fault::kTooLarge, fmt::format("a delta cannot take a profile of over {} bytes", kMaxProfileBytes));
  }
  input_ = input;
  tail_start_ = input.size();
  record_size_bound_ = kUsualBytes;
  for (List<Record>& list : lists_) list.clear();

  const char* first = input.data();
  for (size_t at = scan_usual_fields(0); at < input.size();) {
    Damage damage;
    const Extent field = measure_field(first + at, first + input.size(), damage);
    if (damage.found()) return damage.at(at);
    const Record record = make_record(at, field.body - first, field.end - first);
    lists_[is_listed(field.tag) ? field.tag / 8 : kOthers].push(record);
    record_size_bound_ = std::max<size_t>(record_size_bound_, record.end - record.body);
    if (record.end + kSlack > input.size()) tail_start_ = std::min(tail_start_, at);
    at = scan_usual_fields(record.end);
  }
  copy_tail();
  return {};
}

// Takes listed fields of under kUsualBytes that have slack after them. Returns the position of the first other field.
size_t Layout::scan_usual_fields(size_t at) {
  const auto* input = reinterpret_cast<const uint8_t*>(input_.data());
  const size_t limit = input_.size() - std::min(input_.size(), kSlack);
  while (at < limit && is_listed(input[at])) {
    if (at + kReadAhead < limit) __builtin_prefetch(input + at + kReadAhead);
    size_t body = at + 2;
    size_t size = input[at + 1];
    if (size >= 0x80) [[unlikely]] {
      if (input[body] >= 0x80) break;
      size = size - 0x80 + (size_t{input[body++]} << 7);
    }
    if (body + size > limit) break;
    lists_[input[at] / 8].push(make_record(at, body, body + size));
    at = body + size;
  }
  return at;
}

void Layout::copy_tail() {
  const std::string_view tail = input_.substr(tail_start_);
  tail.copy(tail_.reset_to_zero(tail.size() + kSlack), tail.size());
}

size_t Layout::bytes() const {
  size_t total = tail_.bytes();
  for (const List<Record>& list : lists_) total += list.bytes();
  return total;
}

}  // namespace ingle::delta

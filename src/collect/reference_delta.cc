#include "collect/reference_delta.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "collect/reference_delta_identity.h"

namespace ingle {
namespace {

using delta::Outcome;
using pprof::Index;
using pprof::Message;
using Values = std::vector<int64_t>;
__extension__ using Sum = __int128;

// All the samples of one identity in the current profile.
struct Merged {
  size_t first = 0;  // In Message::samples.
  Values values;
};
using Merges = std::map<SampleIdentity, Merged>;

// A sample's cumulative values so far.
struct Past {
  Values last;
  Values peak;
  uint64_t absences = 0;  // Profiles in a row in which it was missing or zero.
};

struct Previous {
  std::string shape;
  std::string build_id;
  int64_t time_nanos = 0;
  int64_t duration_nanos = 0;
};

bool all_zero(const Values& values) {
  return std::all_of(values.begin(), values.end(), [](int64_t value) { return value == 0; });
}

Previous describe(const Message& message) {
  const std::string_view build_id = message.mappings.empty() ? "" : message.strings[message.mappings[0].build_id];
  return {shape_of(message), std::string(build_id), message.time_nanos, message.duration_nanos};
}

int64_t duration_since(const Previous& previous, const Message& current) {
  if (current.time_nanos != previous.time_nanos) {
    return previous.time_nanos > 0 ? std::max(current.time_nanos, previous.time_nanos) - previous.time_nanos : 0;
  }
  if (previous.duration_nanos < 0) return 0;
  return std::max(current.duration_nanos, previous.duration_nanos) - previous.duration_nanos;
}

Result<Merges> merge(const Message& message, Identities& identities) {
  std::vector<SampleIdentity> keys = identities.of_samples(message);
  Merges merges;
  for (size_t i = 0; i < keys.size(); ++i) {
    Values& sums =
        merges.try_emplace(std::move(keys[i]), Merged{i, Values(message.sample_types.size())}).first->second.values;
    for (size_t column = 0; column < sums.size(); ++column) {
      if (__builtin_add_overflow(sums[column], message.values_of(message.samples[i])[column], &sums[column])) {
        return fail(Fault::kBadInput, fmt::format("sample {} and its duplicates add up to over 64 bits", i + 1));
      }
    }
  }
  return merges;
}

// Copies the items of one list into another as they are first asked for.
template <class Item>
class Used {
 public:
  explicit Used(std::vector<Item>& list) : all_(std::move(list)), used_(list) { used_.clear(); }

  void renumber(Index& index) {
    const auto [entry, added] = numbers_.try_emplace(index, used_.size());
    if (added) used_.push_back(all_[index]);
    index = entry->second;
  }

 private:
  std::vector<Item> all_;
  std::vector<Item>& used_;
  std::map<Index, Index> numbers_;
};

template <class Item>
std::span<Item> part(std::vector<Item>& list, pprof::Run run) {
  return std::span(list).subspan(run.begin, run.size);
}

void drop_unused_strings(Message& message) {
  Used strings(message.strings);
  const auto renumber = [&](auto&... texts) { (strings.renumber(texts), ...); };
  Index empty = 0;
  renumber(empty, message.drop_frames, message.keep_frames, message.default_sample_type, message.doc_url);
  renumber(message.period_type.type, message.period_type.unit);
  for (Index& comment : message.comments) renumber(comment);
  for (pprof::ValueType& type : message.sample_types) renumber(type.type, type.unit);
  for (pprof::Mapping& mapping : message.mappings) renumber(mapping.file, mapping.build_id);
  for (pprof::Function& function : message.functions) renumber(function.name, function.system_name, function.file);
  for (const pprof::Sample& sample : message.samples) {
    for (pprof::Label& label : part(message.labels, sample.labels)) renumber(label.key, label.text, label.unit);
  }
}

void drop_unused(Message& message) {
  Used locations(message.locations);
  for (const pprof::Sample& sample : message.samples) {
    for (Index& location : part(message.stacks, sample.stack)) locations.renumber(location);
  }
  Used functions(message.functions);
  for (const pprof::Location& location : message.locations) {
    for (pprof::Line& line : part(message.lines, location.lines)) functions.renumber(line.function);
  }
  drop_unused_strings(message);
}

// Leaves `message` with the samples of `merges` that are not all zero.
void replace_samples(Message& message, const Merges& merges) {
  std::vector<pprof::Sample> samples;
  for (const auto& [identity, merged] : merges) {
    if (all_zero(merged.values)) continue;
    samples.push_back(message.samples[merged.first]);
    std::copy(merged.values.begin(), merged.values.end(), part(message.values, samples.back().values).begin());
  }
  message.samples = std::move(samples);
  drop_unused(message);
}

}  // namespace

class ReferenceDelta::State {
 public:
  explicit State(delta::Options options) : options_(std::move(options)) {}

  Result<delta::Step> next(std::string_view bytes, bool restarted) {
    if (bytes.size() > delta::kMaxProfileBytes) return fail(Fault::kTooLarge, "the profile is too large for a delta");
    INGLE_ASSIGN(Message message, pprof::parse(bytes));
    INGLE_ASSIGN(Merges merges, merge(message, identities_));
    find_cumulative_columns(message);
    const Previous current = describe(message);
    const Outcome outcome = judge(current, merges, restarted);
    if (outcome != Outcome::kDelta) past_.clear();
    const uint64_t clamped_values = subtract(merges);
    forget_the_irrelevant();

    const std::optional<Previous> previous = std::exchange(previous_, current);
    if (outcome == Outcome::kBaseline) return delta::Step{outcome};
    message.duration_nanos = duration_since(*previous, message);
    replace_samples(message, merges);
    output_ = pprof::serialize(message);
    return delta::Step{outcome, output_, clamped_values};
  }

 private:
  void find_cumulative_columns(const Message& message) {
    cumulative_.clear();
    for (size_t column = 0; column < message.sample_types.size(); ++column) {
      const auto matches = [&](const delta::SampleType& wanted) {
        const pprof::ValueType& type = message.sample_types[column];
        return wanted.type == message.strings[type.type] && wanted.unit == message.strings[type.unit];
      };
      if (std::any_of(options_.cumulative.begin(), options_.cumulative.end(), matches)) cumulative_.push_back(column);
    }
  }

  Outcome judge(const Previous& current, const Merges& merges, bool restarted) const {
    if (!previous_) return Outcome::kBaseline;
    const bool both_known = !previous_->build_id.empty() && !current.build_id.empty();
    if (restarted || (both_known && previous_->build_id != current.build_id)) return Outcome::kRestart;
    if (previous_->shape != current.shape) return Outcome::kBaseline;
    return really_fell(merges) ? Outcome::kRestart : Outcome::kDelta;
  }

  // A sample's cumulative values, with zero for missing and negative ones.
  Values totals(const Merges& merges, const SampleIdentity& identity) const {
    Values values(cumulative_.size());
    const auto found = merges.find(identity);
    if (found == merges.end()) return values;
    for (size_t c = 0; c < values.size(); ++c) values[c] = std::max<int64_t>(found->second.values[cumulative_[c]], 0);
    return values;
  }

  bool really_fell(const Merges& merges) const {
    std::vector<Sum> total(cumulative_.size());
    std::vector<Sum> fall(cumulative_.size());
    uint64_t samples = 0;
    uint64_t gone = 0;
    for (const auto& [identity, past] : past_) {
      if (all_zero(past.last)) continue;
      const Values now = totals(merges, identity);
      ++samples;
      if (all_zero(now)) ++gone;
      for (size_t c = 0; c < now.size(); ++c) {
        total[c] += past.last[c];
        fall[c] += std::max<int64_t>(past.last[c] - now[c], 0);
      }
    }
    for (size_t c = 0; c < total.size(); ++c) {
      if (100 * fall[c] > delta::kRestartFallPercent * total[c]) return true;
    }
    return 100 * gone > delta::kRestartGonePercent * samples;
  }

  // Replaces cumulative values by their growth beyond the peak. Returns how many fell or were negative.
  uint64_t subtract(Merges& merges) {
    const Values zeros(cumulative_.size());
    for (const auto& [identity, merged] : merges) past_.try_emplace(identity, Past{zeros, zeros});
    uint64_t clamped_values = 0;
    for (auto& [identity, past] : past_) {
      const auto found = merges.find(identity);
      for (size_t c = 0; c < cumulative_.size(); ++c) {
        int64_t missing = 0;
        int64_t& value = found == merges.end() ? missing : found->second.values[cumulative_[c]];
        if (value < past.last[c]) ++clamped_values;
        past.last[c] = std::max<int64_t>(value, 0);
        value = std::max<int64_t>(past.last[c] - past.peak[c], 0);
        past.peak[c] += value;
      }
      past.absences = all_zero(past.last) ? past.absences + 1 : 0;
    }
    return clamped_values;
  }

  void forget_the_irrelevant() {
    std::erase_if(past_, [](const auto& entry) {
      return all_zero(entry.second.peak) || entry.second.absences > delta::kRememberedProfiles;
    });
    std::set<uint64_t> locations;
    for (const auto& [identity, past] : past_) locations.insert(identity.stack.begin(), identity.stack.end());
    identities_.keep_only(locations);
  }

  delta::Options options_;
  std::vector<size_t> cumulative_;
  Identities identities_;
  std::optional<Previous> previous_;
  std::map<SampleIdentity, Past> past_;
  std::string output_;
};

ReferenceDelta::ReferenceDelta(delta::Options options) : state_(std::make_unique<State>(std::move(options))) {}
ReferenceDelta::ReferenceDelta(ReferenceDelta&&) noexcept = default;
ReferenceDelta& ReferenceDelta::operator=(ReferenceDelta&&) noexcept = default;
ReferenceDelta::~ReferenceDelta() = default;

Result<delta::Step> ReferenceDelta::next(std::string_view uncompressed_pprof, bool restarted) {
  return state_->next(uncompressed_pprof, restarted);
}

}  // namespace ingle

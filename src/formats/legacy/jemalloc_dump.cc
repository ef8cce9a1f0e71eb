// jemalloc's heap dumps: each stack is an "@" line, then its counts for all threads, then those of each thread.
#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "formats/legacy/family.h"
#include "formats/legacy/rows.h"

namespace ingle::legacy {
namespace {

// A name is copied for each stack of its thread.
constexpr size_t kLongestThreadName = 256;

// From "heap_v2/524288".
std::optional<int64_t> rate_of(std::string_view line) {
  LineScanner fields(line);
  if (!fields.take("heap_v2/")) return {};
  const auto rate = fields.integer();
  return fields.at_end() ? rate : std::nullopt;
}

bool is_allocators(std::string_view function, std::string_view library) {
  constexpr std::array<std::string_view, 8> kPrefixes = {
      "je_",     "_rjem_",       "prof_backtrace", "prof_tctx_create", "prof_alloc_prep",
      "imalloc", "operator new", "void* newImpl"};
  constexpr std::array<std::string_view, 8> kNames = {"malloc",  "calloc",         "realloc",       "mallocx",
                                                      "rallocx", "posix_memalign", "aligned_alloc", "malloc_default"};
  return library.starts_with("libjemalloc") || std::find(kNames.begin(), kNames.end(), function) != kNames.end() ||
         std::any_of(kPrefixes.begin(), kPrefixes.end(), [&](auto prefix) { return function.starts_with(prefix); });
}

// In the order of the sample types.
using Counts = std::array<double, 4>;

Counts in_order(const HeapCounts& counts) {
  return {static_cast<double>(counts.ever.objects), static_cast<double>(counts.ever.bytes),
          static_cast<double>(counts.in_use.objects), static_cast<double>(counts.in_use.bytes)};
}

class Dump : public Body {
 public:
  Dump(std::string_view first_line, Draft& draft) : draft_(draft), rate_(*rate_of(first_line)) {
    draft.add_type("alloc_objects", "count");
    draft.add_type("alloc_space", "bytes");
    draft.add_type("inuse_objects", "count");
    draft.add_type("inuse_space", "bytes");
    draft.samples().metadata().period = {"space", "bytes", rate_};
    draft.drop_leaves(is_allocators);
  }

  bool read(std::string_view line) override {
    LineScanner fields(line);
    if (line.starts_with('@')) {
      close_stack();
      in_header_ = false;
      stack_ = take_stack(fields, Numbers::kReturnAddresses);
      return stack_.has_value();
    }
    if (!fields.take("t")) return false;
    const bool of_all = fields.take("*");
    const auto thread = of_all ? std::optional<int64_t>(0) : fields.integer();
    const auto counts = thread && fields.take(":") ? take_heap_counts(fields) : std::nullopt;
    if (!counts) return false;
    has_counts_ = true;
    if (in_header_) {
      if (!of_all && !fields.at_end()) thread_names_[*thread] = fields.rest().substr(0, kLongestThreadName);
    } else if (!stack_ || of_all == all_.has_value()) {
      return false;
    } else if (of_all) {
      all_ = counts;
    } else {
      threads_.push_back({*thread, in_order(*counts)});
    }
    return true;
  }

  Status finish() override {
    if (!has_counts_ || (stack_ && !all_)) {
      return fail(Fault::kBadInput, "the heap dump stops where counts should follow, so it is cut off; dump it again");
    }
    close_stack();
    return {};
  }

 private:
  struct Share {
    int64_t thread = 0;
    Counts counts{};
  };

  void close_stack() {
    if (stack_ && !all_) draft_.samples().warn("a stack with no counts was left out");
    if (all_ && threads_add_up()) {
      for (const Share& share : threads_) add(share.counts, {{"thread", thread_name(share.thread)}});
    } else if (all_) {
      add(in_order(*all_), {});
    }
    stack_.reset();
    all_.reset();
    threads_.clear();
  }

  bool threads_add_up() const {
    Counts sum{};
    for (const Share& share : threads_) {
      for (size_t i = 0; i < sum.size(); ++i) sum[i] += share.counts[i];
    }
    return sum == in_order(*all_);
  }

  std::string thread_name(int64_t thread) const {
    const auto named = thread_names_.find(thread);
    return named != thread_names_.end() ? named->second : "t" + std::to_string(thread);
  }

  // Sampling is undone for the stack as a whole, as jemalloc expects. Rounding errors pass on to the next value.
  void add(const Counts& counts, LabelSet labels) {
    if (!draft_.check_limits()) return;  // Many threads may share a deep stack. The caller reports it.
    Record& record = draft_.open_record();
    record.stack = *stack_;
    record.labels = std::move(labels);
    for (size_t i = 0; i < counts.size(); ++i) {
      const double exact = counts[i] * (i < 2 ? all_->ever : all_->in_use).scale(rate_);
      const double rounded = exact == 0 ? 0 : std::round(exact + errors_[i]);
      errors_[i] += exact - rounded;
      record.values.push_back(truncated(rounded));
    }
  }

  Draft& draft_;
  int64_t rate_;
  bool in_header_ = true;
  bool has_counts_ = false;
  std::map<int64_t, std::string> thread_names_;
  std::optional<std::vector<Frame>> stack_;
  std::optional<HeapCounts> all_;
  std::vector<Share> threads_;
  Counts errors_{};
};

}  // namespace

const Family kJemalloc = {[](std::string_view line) { return rate_of(line).has_value(); }, open_body<Dump>};

}  // namespace ingle::legacy

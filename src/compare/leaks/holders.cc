#include "compare/leaks/holders.h"

#include <algorithm>

#include "analysis/framework.h"

namespace ingle::leaks {
namespace {

constexpr Site kEmptyStack = 0;

bool is_allocator(std::string_view function) {
  const auto names = {"malloc", "calloc", "realloc", "posix_memalign", "aligned_alloc", "strdup"};
  const auto prefixes = {"operator new", "tcmalloc::", "tc_malloc", "tc_new", "je_", "_rjem_", "prof_backtrace"};
  return std::find(names.begin(), names.end(), function) != names.end() ||
         std::any_of(prefixes.begin(), prefixes.end(), [&](const char* start) { return function.starts_with(start); });
}

// What only hands out memory or parks a goroutine.
bool is_runtime(std::string_view function) {
  return function.starts_with("runtime.") || function.starts_with("internal/") || is_allocator(function);
}

}  // namespace

Site Holders::Importer::stack_at(NodeId node) {
  std::vector<NodeId> missing;
  Site stack = kEmptyStack;
  for (; node != kRoot; node = tree_.node(node).parent) {
    if (const auto known = stacks_.find(node); known != stacks_.end()) {
      stack = known->second;
      break;
    }
    missing.push_back(node);
  }
  for (; !missing.empty(); missing.pop_back()) {
    stack = holders_->below(stack, call_of(tree_.node(missing.back()).frame));
    stacks_.emplace(missing.back(), stack);
  }
  return stack;
}

uint32_t Holders::Importer::call_of(FrameId frame) {
  const auto [entry, is_new] = calls_.try_emplace(frame);
  if (!is_new) return entry->second;
  Call call{place_of(tree_, frame)};
  call.is_own = !is_framework(tree_, frame) && !is_allocator(call.place.function);
  return entry->second = holders_->intern(std::move(call));
}

Holders::Holders(bool of_goroutines) : of_goroutines_(of_goroutines), sites_(1) {
  intern({{"(no stack)"}});
  const Site function = function_called_in(0);
  sites_[kEmptyStack].function = function;
}

uint64_t Holders::memory_bytes() const {
  constexpr uint64_t kPerSite = 160;  // With the indexes, those of importers included.
  constexpr uint64_t kPerCall = 500;
  return sites_.size() * kPerSite + calls_.size() * kPerCall;
}

std::vector<const Holders::Call*> Holders::calls_in(Site stack) const {
  std::vector<const Call*> calls;
  for (; stack != kEmptyStack; stack = sites_[stack].parent) calls.push_back(&calls_[sites_[stack].call]);
  std::reverse(calls.begin(), calls.end());
  return calls;
}

uint32_t Holders::intern(Call call) {
  const auto [entry, is_new] = call_index_.try_emplace({call.place.function, call.place.file, call.place.line},
                                                       static_cast<uint32_t>(calls_.size()));
  if (is_new) calls_.push_back(std::move(call));
  return entry->second;
}

Site Holders::below(Site parent, uint32_t call) {
  const uint64_t key = uint64_t{parent} << 32 | call;
  if (const auto known = stack_index_.find(key); known != stack_index_.end()) return known->second;
  Entry entry{parent, call, sites_[parent].holder, sites_[parent].function};
  if (takes_over(calls_[call], parent)) {
    entry.holder = call;
    entry.function = function_called_in(call);
  }
  sites_.push_back(entry);
  return stack_index_[key] = static_cast<Site>(sites_.size() - 1);
}

bool Holders::takes_over(const Call& call, Site parent) const {
  if (call.is_own || parent == kEmptyStack) return true;
  const Call& holder = holder_in(parent);
  if (holder.is_own) return false;
  return is_runtime(holder.place.function) || (!of_goroutines_ && !is_runtime(call.place.function));
}

Site Holders::function_called_in(uint32_t call) {
  const auto [entry, is_new] =
      function_index_.try_emplace(calls_[call].place.function, static_cast<Site>(sites_.size()));
  if (is_new) sites_.push_back({.holder = call, .function = entry->second});
  return entry->second;
}

}  // namespace ingle::leaks

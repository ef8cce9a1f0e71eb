#include "native/load_bias.h"

#include <algorithm>
#include <map>
#include <set>

#include "native/fit.h"
#include "native/limits.h"
#include "native/symbolize.h"

namespace ingle::native {
namespace {

constexpr uint64_t kPageBytes = 4096;  // Every bias is a multiple of it.
constexpr size_t kMostBiasesOfFrame = 64;

// Those that would put the address into one of the functions. Nothing if there are too many to tell anything.
std::vector<uint64_t> possible_biases(uint64_t address, const std::vector<const Symbol*>& functions) {
  std::vector<uint64_t> biases;
  for (const Symbol* function : functions) {
    for (uint64_t within = (address - function->address) % kPageBytes; within < function->size; within += kPageBytes) {
      if (biases.size() == kMostBiasesOfFrame) return {};
      biases.push_back(address - within - function->address);
    }
  }
  return biases;
}

}  // namespace

bool lacks_memory_map(const CallTree& tree, MappingId mapping) {
  return mapping == kNoMapping || tree.mapping(mapping).size >= INT64_MAX;
}

std::vector<uint64_t> load_biases(const CallTree& tree, MappingId mapping, const Binary& binary) {
  std::map<std::string, std::vector<const Symbol*>> functions;
  for (const Symbol& function : binary.functions()) functions[word_of(function.name)].push_back(&function);

  std::vector<std::vector<uint64_t>> choices;
  std::map<uint64_t, size_t> votes;
  for (uint32_t id = 1; id < tree.size().frames; ++id) {
    const Frame& frame = tree.frame(FrameId{id});
    if (frame.mapping != mapping || frame.offset == 0 || is_bare(tree, frame)) continue;
    const auto named = functions.find(word_of(tree.function_name(FrameId{id})));
    if (named == functions.end()) continue;
    for (const uint64_t bias : choices.emplace_back(possible_biases(frame.offset, named->second))) ++votes[bias];
  }
  std::set<uint64_t> chosen;
  for (std::vector<uint64_t>& biases : choices) {
    std::sort(biases.begin(), biases.end(), [&](uint64_t a, uint64_t b) { return votes[a] > votes[b]; });
    if (biases.size() == 1 || (!biases.empty() && votes[biases[0]] > votes[biases[1]])) chosen.insert(biases[0]);
  }
  std::vector<uint64_t> biases(chosen.begin(), chosen.end());
  std::stable_sort(biases.begin(), biases.end(), [&](uint64_t a, uint64_t b) { return votes[a] > votes[b]; });
  biases.resize(std::min(biases.size(), kMaxLoadBiases));
  return biases;
}

}  // namespace ingle::native

#include "native/fit.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "native/load_bias.h"
#include "native/symbolize.h"
#include "symbols/demangle.h"
#include "symbols/place.h"

namespace ingle::native {
namespace {

// Aliases and Go's wrappers make a few names differ in the right binary too.
constexpr size_t kOneInSoManyMayDiffer = 10;

}  // namespace

std::string word_of(std::string_view name) {
  const std::string readable = demangle(name).value_or(std::string(name));
  return declared_name(readable.substr(0, readable.find('@')));
}

std::string misfit(const CallTree& tree, MappingId mapping, const Binary& binary) {
  size_t frames = 0;
  size_t outside = 0;
  size_t compared = 0;
  size_t different = 0;
  std::string example;
  for (uint32_t id = 1; id < tree.size().frames; ++id) {
    const Frame& frame = tree.frame(FrameId{id});
    if (frame.mapping != mapping || frame.offset == 0 || frame.inlined) continue;
    ++frames;
    const std::optional<uint64_t> address = address_of(tree, frame, binary);
    if (!address) ++outside;
    const std::string word = address && !is_bare(tree, frame) ? word_of(tree.function_name(FrameId{id})) : "";
    const std::vector<SourceFrame> found = word.empty() ? std::vector<SourceFrame>() : binary.frames_at(*address);
    if (found.empty()) continue;
    ++compared;
    const auto is_it = [&](const SourceFrame& one) { return word_of(one.name) == word; };
    const Symbol* symbol = binary.function_at(*address);
    if (std::any_of(found.begin(), found.end(), is_it) || (symbol != nullptr && word_of(symbol->name) == word))
      continue;
    ++different;
    example =
        fmt::format("at {:#x} it has {}, and the profile has {}", *address, in_quotes(display_name(found[0].name)),
                    in_quotes(display_name(tree.function_name(FrameId{id}))));
  }
  if (different * kOneInSoManyMayDiffer > compared) return example;
  // With no memory map, the addresses of libraries are among them.
  const bool is_mapped = mapping != kNoMapping && tree.mapping(mapping).file != kEmptyString;
  if (outside == 0 || (is_mapped ? outside * kOneInSoManyMayDiffer <= frames : outside < frames)) return "";
  if (is_mapped && lacks_memory_map(tree, mapping) && !binary.is_fixed())
    return "the profile has no memory map, and its names do not tell where this was loaded; give perf.data itself";
  return fmt::format("{} of the profile's {} addresses are outside its code", outside, frames);
}

}  // namespace ingle::native

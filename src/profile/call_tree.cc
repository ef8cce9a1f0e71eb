#include "profile/call_tree.h"

#include <fmt/core.h>

#include "profile/tree_builder.h"

namespace ingle {

CallTree::CallTree() : CallTree(TreeBuilder().snapshot()) {}

CallTree::CallTree(Prefix<char> characters, Prefix<size_t> string_bounds, Prefix<Mapping> mappings,
                   Prefix<Frame> frames, Prefix<Node> nodes)
    : characters_(std::move(characters)),
      string_bounds_(std::move(string_bounds)),
      mappings_(std::move(mappings)),
      frames_(std::move(frames)),
      nodes_(std::move(nodes)) {}

TreeSize CallTree::size() const {
  return {static_cast<uint32_t>(string_bounds_.size() - 1), static_cast<uint32_t>(mappings_.size()),
          static_cast<uint32_t>(frames_.size()), static_cast<uint32_t>(nodes_.size())};
}

std::string CallTree::function_name(FrameId id) const {
  const Frame& named = frame(id);
  if (named.name != kEmptyString) return std::string(text(named.name));
  if (named.system_name != kEmptyString) return std::string(text(named.system_name));

  const Mapping& binary = mapping(named.mapping);
  std::string_view place = text(binary.file != kEmptyString ? binary.file : binary.build_id);
  if (named.offset == 0 && named.file != kEmptyString) place = text(named.file);
  place.remove_prefix(place.rfind('/') + 1);
  if (named.offset == 0) return place.empty() ? "[unknown]" : fmt::format("[{}]", place);
  return fmt::format("{}{}{:#x}", place, place.empty() ? "" : "+", named.offset);
}

}  // namespace ingle

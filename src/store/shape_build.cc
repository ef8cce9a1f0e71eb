#include "store/shape_build.h"

#include <algorithm>

namespace ingle {
namespace {

constexpr std::string_view kPrefix("\0build ", 7);
constexpr size_t kLongestBuildId = 128;

}  // namespace

// Only pprof says that its first mapping is the main binary. In a recording of a whole machine it may be any library.
Shape with_build_id(Shape shape, const Upload& upload) {
  const CallTree& tree = upload.profile.tree;
  if (tree.size().mappings < 2) return shape;
  const Mapping& binary = tree.mapping(MappingId{1});
  if (binary.build_id == kEmptyString || (!upload.stacks && (binary.symbols & Mapping::kFunctions) == 0)) return shape;
  std::string key = std::string(kPrefix).append(tree.text(binary.build_id).substr(0, kLongestBuildId));
  const auto place = std::lower_bound(shape.sample_keys.begin(), shape.sample_keys.end(), key);
  shape.sample_keys.insert(place, std::move(key));
  return shape;
}

std::string_view build_id_of(const Shape& shape) {
  const auto key = std::find_if(shape.sample_keys.begin(), shape.sample_keys.end(), is_build_id_key);
  return key == shape.sample_keys.end() ? std::string_view() : std::string_view(*key).substr(kPrefix.size());
}

bool is_build_id_key(std::string_view key) { return key.starts_with(kPrefix); }

}  // namespace ingle

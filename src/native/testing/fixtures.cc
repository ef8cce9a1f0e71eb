#include "native/testing/fixtures.h"

#include "base/testing/data.h"
#include "base/testing/results.h"
#include "profile/profile_builder.h"

namespace ingle::testing {

std::string binary_bytes(const std::string& name) { return data_file("native/" + name); }

std::string build_id_of(const std::string& name) {
  return must(native::ElfFile::of_bytes(binary_bytes(name))).facts().build_id;
}

std::shared_ptr<const native::Binary> binary_of(std::initializer_list<const char*> names) {
  std::vector<native::ElfFile> files;
  for (const char* name : names) files.push_back(must(native::ElfFile::of_bytes(binary_bytes(name))));
  return must(native::Binary::of(std::move(files)));
}

Profile bare_profile(const std::string& file, const std::string& build_id, const std::vector<BareStack>& stacks) {
  ProfileBuilder out;
  TreeBuilder& tree = out.tree();
  const size_t column = out.samples().add_column({"cpu", "nanoseconds"});
  const MappingId mapping = tree.intern(Mapping{tree.intern(file), tree.intern(build_id), 0, 0x2000});
  for (const BareStack& stack : stacks) {
    NodeId node = kRoot;
    for (const uint64_t offset : stack.offsets)
      node = tree.child(node, tree.intern(Frame{.mapping = mapping, .offset = offset}));
    out.samples().add(out.samples().row({node}), column, stack.value);
  }
  return std::move(out).finish();
}

std::vector<BareStack> shop_stacks() {
  return {{{0x10e8, 0x10b8, 0x10b8, 0x1050}, 5}, {{0x10e8, 0x10b8, 0x10b8, 0x104a}, 2}, {{0x10e8, 0x1067}, 3}};
}

Stacks named_shop_stacks(bool with_lines) {
  if (with_lines) return {{"checkout:28;depth:22;depth:22;total:15;taxed:9;square:6", 7}, {"checkout:28;total:14", 3}};
  return {{"checkout;depth;depth;total;taxed;square", 7}, {"checkout;total", 3}};
}

Stacks short_stacks(const Profile& profile) {
  Stacks stacks;
  for (const auto& [whole, value] : stacks_of(profile)) {
    std::string stack = whole;
    for (const std::string_view part : {"shop::", "(long const*, long)", "(long)"}) {
      for (size_t at = stack.find(part); at != std::string::npos; at = stack.find(part)) stack.erase(at, part.size());
    }
    stacks[stack] += value;
  }
  return stacks;
}

}  // namespace ingle::testing

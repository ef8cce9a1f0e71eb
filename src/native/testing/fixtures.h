// The binaries of tests/data/native, and profiles of them.
#pragma once

#include <initializer_list>
#include <memory>
#include <string>
#include <vector>

#include "native/binary.h"
#include "profile/testing/stacks.h"

namespace ingle::testing {

std::string binary_bytes(const std::string& name);
std::string build_id_of(const std::string& name);

// The binary that those files make together.
std::shared_ptr<const native::Binary> binary_of(std::initializer_list<const char*> names);

struct BareStack {
  std::vector<uint64_t> offsets;  // Root first.
  int64_t value = 0;
};

// CPU time in one mapping, with no names.
Profile bare_profile(const std::string& file, const std::string& build_id, const std::vector<BareStack>& stacks);

// Of the file `gcc`: 7 in square(), inlined into total(), under a recursive depth(); and 3 at the end of total()'s
// loop.
std::vector<BareStack> shop_stacks();

// The same with names, as short_stacks() gives them.
Stacks named_shop_stacks(bool with_lines);

// stacks_of(), without namespaces and parameters.
Stacks short_stacks(const Profile& profile);

}  // namespace ingle::testing

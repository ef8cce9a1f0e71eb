#pragma once

#include <string>
#include <vector>

#include "profile/profile.h"

namespace ingle {

struct FunctionCost {
  std::string name;
  Number self;   // Of the samples whose leaf it is.
  Number total;  // Of the samples that it is in. A recursive function counts once.
};

struct Top {
  std::vector<FunctionCost> functions;  // By the magnitude of self, then of total, then by name.
  size_t function_count = 0;            // Before the limit. Functions whose two values are zero never count.
};

// A `limit` of 0 keeps every function.
Top top_functions(const Profile& profile, const Column& column, size_t limit);

}  // namespace ingle

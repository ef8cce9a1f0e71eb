// What a history or a breakdown is about: some functions, or a category of work.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/pattern.h"
#include "profile/profile.h"

namespace ingle {

struct Category {
  std::string_view name;
  std::string_view pattern;  // The functions that this work goes through, in all the runtimes.
  std::string_view except;   // The name of a category that takes the samples which are in both.
};

std::span<const Category> all_categories();

// The default is every sample.
struct Subject {
  std::optional<Pattern> functions;  // The samples with such a function on their stack...
  std::optional<Pattern> except;     // ...and with no such function.
  bool self = false;                 // It must be the leaf.
  std::string category;              // Its name, if it is one.

  static Result<Subject> of_category(std::string_view name);

  // By NodeId: 1 if the samples of that node belong to it, or else 0.
  std::vector<uint8_t> nodes_in(const CallTree& tree) const;
};

// The value of each of all_categories().
std::vector<Number> category_totals(const Profile& profile, const Column& column);

}  // namespace ingle

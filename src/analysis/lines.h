// What each line of a function costs, from the profile alone.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/function_search.h"
#include "base/result.h"
#include "profile/profile.h"
#include "symbols/source_text.h"

namespace ingle {

// A sample counts once in each total, however often its stack repeats the function, the line or the call.
struct Cost {
  Number self;
  Number total;
  Number objects;  // The total of Listing::objects_type, if there is one.
};

struct CallCost {
  std::string name;
  Number total;
  bool inlined = false;  // Every time.
};

struct LineCost {
  int64_t line = 0;  // Zero holds what the profile gives no line for.
  Cost cost;
  std::vector<CallCost> calls;  // By the magnitude of total.
};

// Functions of one name in different files are kept apart, and so are anonymous ones that start on different lines.
struct FunctionLines {
  std::string name;
  std::string file;        // As the profile spells it. May be empty.
  int64_t start_line = 0;  // Zero if it is unknown.
  Cost cost;
  std::vector<LineCost> lines;  // In order. Only those that have a value.
};

struct Listing {
  std::vector<FunctionLines> functions;  // By the magnitude of total, then of self, then by name.
  size_t function_count = 0;             // Before the limit.
  std::string objects_type;              // "alloc_objects" for the column "alloc_space", if the profile has both.

  // These two explain an empty listing.
  bool matches_in_other_types = false;
  std::vector<std::string> near_names;
};

// Lists the functions that `search` matches. Fails only if its text is no regular expression and no name is near it. A
// `limit` of 0 keeps every function.
Result<Listing> list_lines(const Profile& profile, const Column& column, const FunctionSearch& search, size_t limit);

inline Result<Listing> list_lines(const Profile& profile, const Column& column, std::string_view pattern,
                                  size_t limit) {
  return list_lines(profile, column, FunctionSearch(pattern), limit);
}

// By LabelSetId: the sum of the samples whose stack holds a function that matches.
std::vector<Number> totals_by_labels(const Profile& profile, const Column& column, const FunctionSearch& search);

FunctionClues clues_of(const FunctionLines& function);

}  // namespace ingle

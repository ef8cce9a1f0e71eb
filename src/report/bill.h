// A bill as people read it, in the terminal and on the page alike, and for programs.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/json_writer.h"
#include "compare/bill.h"
#include "profile/profile.h"

namespace ingle {

// All its figures are in one unit, and are rounded together, so that the parts add up as they stand.
struct PrintedBill {
  struct Line {
    std::string_view kind;  // As the API names it.
    std::string title;
    std::string note;
    double delta = 0;
    const Bill::Function* function = nullptr;
    std::string amount;   // "+0.620"
    std::string percent;  // Of the base: "+5.0%". Empty if the base is 0.
  };

  std::string headline;
  std::string unit;  // "cores", "MiB/s", or nothing for a count.
  Both<std::string> levels;
  std::string amount;  // These two are of the whole change.
  std::string percent;
  std::vector<Line> lines;
};

// It points into `bill`.
PrintedBill print_bill(const Bill& bill, const SampleType& type);

// The field "bill".
void write_bill(JsonWriter& json, const Bill& bill, const SampleType& type);

}  // namespace ingle

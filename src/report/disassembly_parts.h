// What the listings of one function and of two share.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "report/disassembly.h"

namespace ingle {

// Listings of up to so many lines are never shortened.
inline constexpr size_t kShortListing = 100;

// The arrows from branches to their targets. Branches to one target share an arrow. Where there are more arrows than
// lanes, the longer are left out.
class Gutter {
 public:
  Gutter(const std::vector<assembly::Instruction>& instructions, size_t most_lanes);

  // Both are width() characters.
  std::string at(size_t instruction) const;
  std::string before(size_t instruction) const;
  size_t width() const { return lanes_.empty() ? 0 : lanes_.size() + 2; }

 private:
  struct Arrow {
    uint32_t first;
    uint32_t last;
    uint32_t target;
  };
  using Lane = std::map<uint32_t, Arrow>;  // By Arrow::last.

  static const Arrow* reaching(const Lane& lane, size_t first, size_t last);

  const std::vector<assembly::Instruction>& instructions_;
  std::vector<Lane> lanes_;  // From the text outwards.
};

// "1.25 s" or "1,234". Counts that come from percentages have fractions that mean nothing.
std::string count_words(double count, std::string_view unit);

// "12.5%", or the count if that is wanted and known. Empty for nothing at all.
std::string cost_words(const assembly::Cost& cost, std::string_view unit, assembly::Values values);

// "+1.25 s", or "-12.5 pt" of a share.
std::string delta_words(double delta, std::string_view unit, assembly::Values values);

// "1.08 s, 62.7% of the profile"
std::string function_cost_words(const assembly::Disassembly& code);

// "1360-1379", or one address.
std::string extent_words(const assembly::Disassembly& code, uint32_t first, uint32_t last);

// Printable, and marked if it is empty.
std::string function_words(std::string_view name);

// Yellow from 1% of the function and red from 10%, as on LNT's pages.
std::string heated(std::string_view text, double share, bool colour);

// Marks the instructions with a value, and the short loops that are hot.
std::vector<bool> warm_instructions(const assembly::Disassembly& code);

// Also marks `context` on either side of each mark, and gaps too short to be worth a line.
std::vector<bool> widened(const std::vector<bool>& marks, uint64_t context);

// Ends the line, without its trailing spaces.
void add_line(std::string& text, std::string_view line);

}  // namespace ingle

#include "cli/list_instructions.h"

#include <algorithm>
#include <charconv>

#include "base/text.h"
#include "cli/source_code.h"
#include "report/instructions.h"

namespace ingle {
namespace {

FunctionInstructions function_in(const Setting& json) {
  FunctionInstructions function{json["name"].text(),     json["binary"].text(),    json["build_id"].text(),
                                number_in(json["self"]), number_in(json["total"]), kNoLabels,
                                {{"total", "self"}}};
  for (const Setting& line : json["lines"].items()) {
    function.lines.push_back({line["function"].text(), line["file"].text(), 0,
                              parse_integer(line["line"].text()).value_or(0), line["inlined"].flag(false),
                              line["matches"].flag(false),
                              line["text"] ? std::optional(line["text"].text()) : std::nullopt});
  }
  const std::vector<Setting> own = json["instruction_self"].items();
  const std::vector<Setting> lines = json["instruction_lines"].items();
  for (const Setting& instruction : json["instructions"].items()) {
    const size_t i = function.line_of.size();
    if (i >= own.size() || i >= lines.size()) break;
    const std::string digits = instruction["address"].text();
    uint64_t address = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), address, 16);
    function.code.instructions.push_back(
        {address, instruction["text"].text(), {number_in(instruction["count"]), number_in(own[i])}});
    const auto line = static_cast<uint64_t>(parse_integer(lines[i].text()).value_or(-1));
    function.line_of.push_back(line < function.lines.size() ? std::optional(static_cast<uint32_t>(line))
                                                            : std::nullopt);
  }
  return function;
}

Result<FoundInstructions> ask_server(const ViewOptions& options, const std::string& pattern, uint64_t limit) {
  INGLE_ASSIGN(const Settings answer, ask_about_function(options, "/api/v1/instructions", pattern, limit));
  const Setting root = answer.root();
  FoundInstructions found{{.is_native = root["native"].flag(false)}};
  InstructionListing& listing = found.listing;
  for (const Setting& function : root["functions"].items()) listing.functions.push_back(function_in(function));
  listing.function_count = std::max(listing.functions.size(), static_cast<size_t>(number_in(root["function_count"])));
  for (const Setting& missing : root["missing"].items()) {
    const auto* reason = std::find(kMissingReasons.begin(), kMissingReasons.end() - 1, missing["reason"].text());
    found.missing.push_back(missing["message"].text());
    listing.missing.push_back({static_cast<MissingCode::Reason>(reason - kMissingReasons.begin()),
                               missing["binary"].text(), missing["build_id"].text(), found.missing.back()});
  }
  return found;
}

void divide(InstructionListing& listing, double work) {
  for (FunctionInstructions& function : listing.functions) {
    function.self /= work;
    function.total /= work;
    for (lnt::Instruction& instruction : function.code.instructions) {
      for (double& value : instruction.values) value /= work;
    }
  }
}

}  // namespace

Result<FoundInstructions> find_instructions(const ViewOptions& options, View& view, const std::string& pattern,
                                            uint64_t limit) {
  const std::vector<std::string>& sources = options.read.sources;
  INGLE_ASSIGN(const native::MappedBinaries binaries,
               view.binaries->binaries_of(view.profile.tree, view.profile.warnings));
  const auto find = [&](MappingId id) { return binaries[at(id)]; };
  FoundInstructions here;
  INGLE_ASSIGN(here.listing, list_instructions(view.profile, view.column(), FunctionSearch(pattern), find, limit));
  const bool any_stored = std::any_of(sources.begin(), sources.end(), is_stored);
  for (const MissingCode& missing : here.listing.missing) here.missing.push_back(missing_text(missing, any_stored));

  const auto may_be_there = [](const MissingCode& missing) { return missing.reason != MissingCode::kNoAddresses; };
  const std::vector<MissingCode>& missing = here.listing.missing;
  if (sources.size() != 1 || !any_stored || std::none_of(missing.begin(), missing.end(), may_be_there)) return here;
  INGLE_ASSIGN(FoundInstructions there, ask_server(options, pattern, limit));
  // Where neither has the code, the one that has a file of that build can say why.
  const auto lacks_code = [](const InstructionListing& listing) {
    return std::any_of(listing.missing.begin(), listing.missing.end(),
                       [](const MissingCode& one) { return one.reason == MissingCode::kNoCode; });
  };
  const bool knows_more = here.listing.function_count == 0 && lacks_code(there.listing) && !lacks_code(here.listing);
  if (there.listing.function_count <= here.listing.function_count && !knows_more) return here;
  divide(there.listing, view.summary.work.value_or(1));
  return there;
}

}  // namespace ingle

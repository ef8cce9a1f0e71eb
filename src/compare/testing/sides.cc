#include "compare/testing/sides.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "base/text.h"
#include "profile/profile_builder.h"

namespace ingle::testing {

Runs runs_of(const std::vector<Stacks>& all, double work, const std::string& type) {
  RunsBuilder runs;
  for (const Stacks& stacks : all) {
    ProfileBuilder out;
    out.samples().add_column({type, "count"});
    for (const auto& [stack, value] : stacks) {
      NodeId node = kRoot;
      for (const std::string_view name : split(stack, ';'))
        node = out.tree().child(node, out.tree().intern(Frame{.name = out.tree().intern(name)}));
      out.samples().add(out.samples().row({node}), 0, value);
    }
    Runs run = single_run(std::move(out).finish(), 0, std::to_string(&stacks - all.data()));
    run.set_work(work);
    EXPECT_TRUE(runs.add(std::move(run)));
  }
  return std::move(runs).finish();
}

Comparison compared(const Stacks& base, const Stacks& target, CompareOptions options) {
  options.scale = Scale::kRaw;
  return compare(runs_of({base}), runs_of({target}), options).value();
}

Names matches_in(const Comparison& comparison) {
  Names names;
  for (const Match& match : comparison.matches)
    names.insert(fmt::format("{} {}>{}", name_of(match.kind), match.names[kBase], match.names[kTarget]));
  return names;
}

Names found_in(const Comparison& comparison) {
  Names names;
  for (const Finding& finding : comparison.findings) {
    if (finding.change.significant) names.insert((finding.change.delta() > 0 ? "+" : "-") + finding.function);
  }
  return names;
}

Stacks random_program(std::mt19937& random) {
  Stacks stacks;
  for (int count = 0; count < 25; ++count) {
    std::string stack = "main";
    for (auto depth = 1 + random() % 4; depth > 0; --depth) {
      const auto id = random() % 12;
      const auto place = 1 + random() % 4;
      stack += id < 3   ? fmt::format(";p.h{}.func{}", id, place)
               : id < 6 ? fmt::format(";f{} (a.py:{})", id, place)
                        : fmt::format(";g{}", id + place);
    }
    stacks[stack] += static_cast<int64_t>(1 + random() % 200);
  }
  return stacks;
}

FindSource source_is(std::string_view text) {
  return [file = std::make_shared<const SourceText>(*SourceText::parse(text))](const FunctionClues& clues) {
    return FunctionSource{.text = file, .path = clues.file, .extent = file->extent(clues)};
  };
}

}  // namespace ingle::testing

#include "profile/testing/stacks.h"

#include <fmt/core.h>

#include <cmath>

#include "base/text.h"
#include "profile/profile_builder.h"

namespace ingle::testing {
namespace {

NodeId add_stack(TreeBuilder& tree, std::string_view stack) {
  NodeId node = kRoot;
  if (stack.empty()) return node;
  for (const std::string_view frame : split(stack, ';')) {
    const auto parts = split(frame, ':');
    const int64_t line = parts.size() > 1 ? parse_integer(parts[1]).value() : 0;
    node = tree.child(node, tree.intern(Frame{.name = tree.intern(parts[0]), .line = line}));
  }
  return node;
}

std::string describe(const Profile& profile, const Sample& sample) {
  std::string text;
  for (NodeId node = sample.node; node != kRoot; node = profile.tree.node(node).parent) {
    const int64_t line = profile.tree.frame_of(node).line;
    text = fmt::format("{}{}{}{}", profile.tree.function_name(profile.tree.node(node).frame),
                       line == 0 ? "" : fmt::format(":{}", line), text.empty() ? "" : ";", text);
  }
  for (const SampleLabel& label : profile.label_sets[at(sample.labels)]) {
    text += fmt::format(" {}={}", label.key, label.text.empty() ? std::to_string(label.number) : label.text);
  }
  return text;
}

}  // namespace

Profile profile_of(const Stacks& stacks, const SampleType& type) {
  ProfileBuilder builder;
  const size_t column = builder.samples().add_column(type);
  for (const auto& [text, value] : stacks) {
    const auto words = split(text, ' ');
    LabelSet labels;
    for (size_t i = 1; i < words.size(); ++i) {
      const auto parts = split(words[i], '=');
      const auto number = parse_integer(parts[1]);
      labels.push_back({std::string(parts[0]), number ? "" : std::string(parts[1]), number.value_or(0)});
    }
    const Sample sample{add_stack(builder.tree(), words[0]), builder.samples().intern(labels)};
    builder.samples().add(builder.samples().row(sample), column, value);
  }
  return std::move(builder).finish();
}

Stacks stacks_of(const Profile& profile, size_t column) {
  Stacks stacks;
  const Values& values = profile.columns.at(column).values;
  for (size_t row = 0; row < profile.samples.size(); ++row) {
    const auto* integers = std::get_if<std::vector<int64_t>>(&values);
    stacks[describe(profile, profile.samples[row])] +=
        integers != nullptr ? integers->at(row) : std::llround(std::get<std::vector<double>>(values).at(row));
  }
  std::erase_if(stacks, [](const auto& entry) { return entry.second == 0; });
  return stacks;
}

Stacks random_stacks(std::mt19937& random, int count) {
  Stacks stacks;
  for (int i = 0; i < count; ++i) {
    std::string stack = "main";
    for (auto depth = random() % 6; depth > 0; --depth) {
      stack += fmt::format(";f{}", random() % 7);
      stack += fmt::format(":{}", 1 + random() % 3);
    }
    if (random() % 3 == 0) stack += fmt::format(" endpoint=e{}", random() % 3);
    stacks[stack] += static_cast<int64_t>(1 + random() % 1000);
  }
  return stacks;
}

}  // namespace ingle::testing

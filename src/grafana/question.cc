#include "grafana/question.h"

#include <algorithm>

namespace ingle::grafana {
namespace {

Nanos from_milliseconds(int64_t time) { return std::clamp<int64_t>(time, 0, kMaxTime / kMillisecond) * kMillisecond; }

}  // namespace

std::string_view stored_label_name(std::string_view name) { return name == "__service_name__" ? kServiceLabel : name; }

Result<Choice> Choice::parse(const Context& context, std::string_view selector, Times times) {
  Choice choice;
  choice.selection.tenant = context.tenant;
  const Nanos to = times.end == 0 ? context.store.now() + 1 : from_milliseconds(times.end);
  choice.selection.to = to;
  choice.selection.from = times.start == 0 && times.end == 0 ? to - kDay : from_milliseconds(times.start);

  INGLE_ASSIGN(Selector parsed, Selector::parse(selector));
  for (LabelMatcher& matcher : parsed.matchers) {
    matcher.name = std::string(stored_label_name(matcher.name));
    if (matcher.name == "__profile_type__" && !matcher.pattern) {
      if (const Result<TypeId> id = TypeId::parse(matcher.value)) matcher.value = id->text();
    }
    (is_type_label(matcher.name) ? choice.of_type : choice.selection.selector.matchers).push_back(std::move(matcher));
  }
  return choice;
}

bool Choice::allows(const TypeId& id) const {
  const Labels labels = id.labels();
  return std::all_of(of_type.begin(), of_type.end(),
                     [&](const LabelMatcher& matcher) { return matcher.matches(label_value(labels, matcher.name)); });
}

std::vector<uint8_t> nodes_under(const CallTree& tree, const std::vector<std::string>& call_site) {
  constexpr size_t kAstray = SIZE_MAX;
  std::vector<size_t> matched(tree.size().nodes);  // How much of the call site each stack has followed.
  std::vector<uint8_t> under(matched.size(), call_site.empty() ? 1 : 0);
  for (uint32_t id = 1; id < matched.size(); ++id) {
    const Node& node = tree.node(NodeId{id});
    size_t depth = matched[at(node.parent)];
    if (depth < call_site.size()) depth = tree.function_name(node.frame) == call_site[depth] ? depth + 1 : kAstray;
    matched[id] = depth;
    under[id] = depth == call_site.size() ? 1 : 0;
  }
  return under;
}

Result<Subset> Subset::of(const Context& context, const Question& question) {
  INGLE_ASSIGN(TypeId id, TypeId::parse(question.type_id));
  INGLE_ASSIGN(Choice choice, Choice::parse(context, question.selector, question.times));
  return Subset{std::move(id), std::move(choice)};
}

std::vector<Source> Subset::sources(const Query& query) const {
  return choice.allows(id) ? sources_of(id, query.matches()) : std::vector<Source>();
}

}  // namespace ingle::grafana

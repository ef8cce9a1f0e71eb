#include "runs/reconcile.h"

#include <fmt/core.h>

#include "base/text.h"
#include "runs/values.h"

namespace ingle::runs {
namespace {

std::string shown(const Value& value) {
  return std::holds_alternative<std::string>(value) ? in_quotes(text_of(value)) : text_of(value);
}

Conflict contradiction(const char* code, const std::string& owner, const std::string& what, const Value& stored,
                       const Value& given) {
  return {code, fmt::format("{} has {} as its {}, not {}; leave that out, or change it with PATCH first", owner,
                            shown(stored), what, shown(given))};
}

std::optional<Conflict> reconcile_fields(const std::string& owner, Fields& stored, const Fields& given) {
  for (const auto& [name, value] : given) {
    const Value& kept = stored.emplace(name, value).first->second;
    if (kept != value) return contradiction("conflict", owner, "field " + in_quotes(name), kept, value);
  }
  return {};
}

}  // namespace

std::optional<Conflict> reconcile(Machine& stored, const Machine& given) {
  return reconcile_fields("machine " + in_quotes(stored.name), stored.fields, given.fields);
}

std::optional<Conflict> reconcile(Commit& stored, const Commit& given) {
  const std::string owner = "commit " + in_quotes(stored.value);
  if (!stored.ordinal) stored.ordinal = given.ordinal;
  if (!stored.tag) stored.tag = given.tag;
  if (given.ordinal && given.ordinal != stored.ordinal)
    return contradiction("ordinal_conflict", owner, "ordinal", *stored.ordinal, *given.ordinal);
  if (given.tag && given.tag != stored.tag) return contradiction("conflict", owner, "tag", *stored.tag, *given.tag);
  return reconcile_fields(owner, stored.fields, given.fields);
}

}  // namespace ingle::runs

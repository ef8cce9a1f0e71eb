#include "jobs/pins.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text.h"
#include "query/query.h"
#include "store/packing.h"

namespace ingle {
namespace {

constexpr size_t kLongestName = 100;

Status check_name(Store& store, std::string_view tenant, const std::string& name) {
  const auto is_plain = [](char c) {
    return is_letter(c) || is_digit(c) || c == '-' || c == '_' || c == '.' || static_cast<uint8_t>(c) > 127;
  };
  if (name.empty() || name.size() > kLongestName || !std::all_of(name.begin(), name.end(), is_plain) ||
      printable(name) != name) {
    return fail(Fault::kUsage, fmt::format("a pin's name has 1 to {} letters, digits, dots, - and _, unlike {}",
                                           kLongestName, in_quotes(name)));
  }
  INGLE_ASSIGN(const std::vector<Pin> pins, list_pins(store, tenant));
  if (std::none_of(pins.begin(), pins.end(), [&](const Pin& pin) { return pin.row.name == name; })) return {};
  return fail(Fault::kUsage,
              fmt::format("there is a pin {} already; delete it first, or choose another name", in_quotes(name)));
}

Result<std::vector<PackRow>> copy_selection(Query& query) {
  std::map<std::pair<TreeId, Nanos>, std::vector<PartChoice>> by_day;
  INGLE_ASSIGN(const Matches scrapes, query.match_scrapes());
  std::vector<Slice> slices = query.matches().slices;
  slices.insert(slices.end(), scrapes.slices.begin(), scrapes.slices.end());
  std::stable_sort(slices.begin(), slices.end(), [](const Slice& a, const Slice& b) { return a.part < b.part; });
  for (const Slice& slice : slices) {
    const Part& part = query.parts()[slice.part];
    std::vector<PartChoice>& choices = by_day[{part.trees.ids.lines, round_down(slice.digest().first_start, kDay)}];
    if (choices.empty() || choices.back().part != &part) choices.push_back({&part});
    choices.back().spans.push_back(slice.span);
  }
  std::vector<PackRow> packs;
  for (const auto& [key, choices] : by_day) {
    INGLE_ASSIGN(packs.emplace_back(), write_pack(query.store().shelf(), query.snapshot(), choices, query.range(),
                                                  query.store().settings(), query.deadline()));
  }
  return packs;
}

// Another node may have expired the profiles since they were copied, and removed their trees with them.
Status hold_trees(CatalogWriter& writer, Query& query, const std::vector<PackRow>& packs) {
  INGLE_TRY(writer.check_era(query.snapshot().catalog().era()));
  std::set<TreeId> needed;
  for (const PackRow& pack : packs) needed.insert(pack.lines);
  std::set<ServiceKey> services;
  for (const Part& part : query.parts()) {
    if (needed.contains(part.trees.ids.lines)) services.insert(part.trees.service);
  }
  for (const ServiceKey& service : services) {
    INGLE_ASSIGN(const std::vector<TreeRow> held, writer.lock_trees(service));
    for (const TreeRow& trees : held) needed.erase(trees.ids.lines);
  }
  if (needed.empty()) return {};
  return fail(Fault::kUnavailable, "nothing is pinned, since some of the profiles have expired meanwhile");
}

}  // namespace

Result<Pin> create_pin(Store& store, const std::string& name, const Selection& selection, const Deadline& deadline) {
  if (selection.at || selection.profile)
    return fail(Fault::kUsage, "a pin takes a selector and a time range, and no single profiles");
  const auto lock = store.lock_upkeep();
  INGLE_TRY(check_name(store, selection.tenant, name));
  INGLE_TRY(store.shelf().check_room());
  Selection every_type = selection;
  every_type.type.clear();
  INGLE_ASSIGN(Query query, Query::begin(store, every_type, deadline));
  if (!query.damage().empty()) return fail(Fault::kInternal, "nothing is pinned, since " + query.damage()[0]);
  if (query.types().empty()) {
    return fail(Fault::kUsage, fmt::format("nothing is pinned, since no profiles match the selector from {} to {}",
                                           format_time(query.range().from), format_time(query.range().to)));
  }
  INGLE_ASSIGN(std::vector<PackRow> packs, copy_selection(query));
  Pin pin{{{}, selection.tenant, name, query.selection().selector.text(), query.range(), store.now()}};
  const auto change = [&](CatalogWriter& writer) -> Status {
    INGLE_TRY(hold_trees(writer, query, packs));
    INGLE_ASSIGN(pin.row.id, writer.add_pin(pin.row));
    for (PackRow& pack : packs) {
      pack.pin = pin.row.id;
      pin.profiles += pack.profiles;
      pin.bytes += pack.bytes;
      INGLE_TRY(writer.add_pack(pack));
    }
    return {};
  };
  INGLE_TRY(store.change(change));
  return pin;
}

Result<std::vector<Pin>> list_pins(Store& store, std::string_view tenant) {
  INGLE_ASSIGN(const std::unique_ptr<CatalogReader> reader, store.catalog().read());
  INGLE_ASSIGN(const std::vector<PinRow> rows, reader->pins(tenant));
  INGLE_ASSIGN(const std::vector<PackRow> packs, reader->all_packs());
  std::vector<Pin> pins;
  for (const PinRow& row : rows) {
    Pin& pin = pins.emplace_back(Pin{row});
    for (const PackRow& pack : packs) {
      pin.profiles += pack.pin == row.id ? pack.profiles : 0;
      pin.bytes += pack.pin == row.id ? pack.bytes : 0;
    }
  }
  return pins;
}

Status delete_pin(Store& store, std::string_view tenant, std::string_view name) {
  const auto lock = store.lock_upkeep();
  const auto change = [&](CatalogWriter& writer) -> Status {
    INGLE_ASSIGN(const PinRow pin, find_pin(writer, tenant, name));
    INGLE_TRY(writer.remove_pin(pin.id));
    return writer.remove_unused_trees();
  };
  INGLE_TRY(store.change(change));
  INGLE_TRY(store.sweep());
  return {};
}

}  // namespace ingle

#include "delta/tables.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace ingle::delta {
namespace {

constexpr uint64_t kPageBytes = 4096;

template <class Read>
Status read_each(const Layout& layout, std::span<const Record> records, Read read) {
  Damage damage;
  for (size_t i = 0; i < records.size(); ++i) {
    read(i + 1, layout.body(records[i]), damage);
    if (damage.found()) return damage.at(records[i].start);
  }
  return {};
}

}  // namespace

Status Strings::read(const Layout& layout, uint64_t seed) {
  const std::span<const Record> records = layout.strings();
  if (records.empty()) return broken(layout.input_size(), "the profile ends without a string table");
  if (!layout.body(records[0]).empty()) return broken(records[0].body, "the first string is not empty");
  size_ = records.size();
  kept_.reset_to_zero(size_);
  Key* key = keys_.reset(size_);
  for (const Record& record : records) {
    const std::string_view text = layout.body(record);
    const XXH128_hash_t hash = XXH3_128bits_withSeed(text.data(), text.size(), seed);
    *key++ = {hash.low64, hash.high64};
  }
  return {};
}

[[gnu::flatten]] Status Tables::read(const Layout& layout, Strings& strings, uint64_t seed) {
  build_id_ = 0;
  mapping_ids_.reset(layout.mappings().size(), seed);
  mappings_.reset(layout.mappings().size() + 1)[0] = {.key = absorb({seed, 0}, {0, 1}), .start = 0};
  INGLE_TRY(read_each(layout, layout.mappings(), [&](size_t item, std::string_view message, Damage& damage) {
    read_mapping(item, message, strings, damage);
  }));

  function_ids_.reset(layout.functions().size(), seed);
  functions_.reset(layout.functions().size() + 1)[0] = {};
  INGLE_TRY(read_each(layout, layout.functions(), [&](size_t item, std::string_view message, Damage& damage) {
    read_function(item, message, strings, damage);
  }));

  location_ids_.reset(layout.locations().size(), seed);
  location_keys_.reset(layout.locations().size() + 1)[0] = {};
  line_ends_.reset(layout.locations().size() + 1)[0] = 0;
  lines_.clear();
  return read_each(layout, layout.locations(), [&](size_t item, std::string_view message, Damage& damage) {
    read_location(item, message, damage);
  });
}

// The start address is left out of the key, so that a binary is the same wherever it is loaded.
void Tables::read_mapping(size_t item, std::string_view message, Strings& strings, Damage& damage) {
  using namespace mapping_field;
  uint64_t id = 0, start = 0, limit = 0, offset = 0;
  Text file = 0, build_id = 0;
  Fields fields(message, damage);
  do {
    if (fields.has(kId)) id = fields.number();
    if (fields.has(kStart)) start = fields.large_number();
    if (fields.has(kLimit)) limit = fields.large_number();
    if (fields.has(kOffset)) offset = fields.large_number();
    if (fields.has(kFile)) file = strings.keep(strings.check(fields.number(), damage));
    if (fields.has(kBuildId)) build_id = strings.keep(strings.check(fields.number(), damage));
    for (const Tag flag : {kHasFunctions, kHasFilenames, kHasLineNumbers, kHasInlineFrames}) {
      if (fields.has(flag)) fields.number();
    }
  } while (fields.more(kAll));
  if (!mapping_ids_.add(id)) damage.note(id == 0 ? "a mapping has no id" : "mapping id {} is repeated", id);
  if (item == 1) build_id_ = build_id;
  const uint64_t pages = (limit - start + kPageBytes - 1) / kPageBytes;
  mappings_[item] = {absorb(strings.key(strings.is_empty(build_id) ? file : build_id), {offset, pages}), start};
}

void Tables::read_function(size_t item, std::string_view message, const Strings& strings, Damage& damage) {
  using namespace function_field;
  uint64_t id = 0, start_line = 0;
  Text name = 0, system_name = 0, file = 0;
  Fields fields(message, damage);
  do {
    if (fields.has(kId)) id = fields.number();
    if (fields.has(kName)) name = strings.check(fields.number(), damage);
    if (fields.has(kSystemName)) system_name = strings.check(fields.number(), damage);
    if (fields.has(kFile)) file = strings.check(fields.number(), damage);
    if (fields.has(kStartLine)) start_line = fields.number();
  } while (fields.more(kAll));
  if (!function_ids_.add(id)) damage.note(id == 0 ? "a function has no id" : "function id {} is repeated", id);
  const Key names = absorb(absorb(strings.key(name), {start_line, 0}), strings.key(system_name));
  functions_[item] = {absorb(names, strings.key(file)), name, system_name, file};
}

void Tables::read_location(size_t item, std::string_view message, Damage& damage) {
  using namespace location_field;
  uint64_t id = 0, mapping_id = 0, address = 0;
  bool folded = false;
  Key lines = {};
  Fields fields(message, damage);
  do {
    if (fields.has(kId)) id = fields.number();
    if (fields.has(kMapping)) mapping_id = fields.number();
    if (fields.has(kAddress)) address = fields.large_number();
    while (fields.has(kLine)) lines = absorb(lines, read_line(fields.bytes(), damage));
    if (fields.has(kMapping)) mapping_id = fields.number();  // Where Go writes it.
    if (fields.has(kFolded)) folded = fields.number() != 0;
  } while (fields.more(kAll));
  if (!location_ids_.add(id)) damage.note(id == 0 ? "a location has no id" : "location id {} is repeated", id);
  const uint32_t mapping_item = mapping_ids_.find(mapping_id);
  if (mapping_item == 0 && mapping_id != 0) damage.note("mapping {} is used, but not defined", mapping_id);
  const Mapping& mapping = mappings_[mapping_item];
  location_keys_[item] = widen(absorb(lines + mapping.key, {address - mapping.start, folded ? 1U : 0U}));
  line_ends_[item] = static_cast<uint32_t>(lines_.size());
}

// The result is not mixed yet: the caller absorbs it.
Key Tables::read_line(std::string_view message, Damage& damage) {
  using namespace line_field;
  uint64_t function_id = 0, line = 0, column = 0;
  Fields fields(message, damage);
  do {
    if (fields.has(kFunction)) function_id = fields.number();
    if (fields.has(kLine)) line = fields.number();
    if (fields.has(kColumn)) column = fields.number();
  } while (fields.more(kAll));
  const uint32_t function = function_ids_.find(function_id);
  if (function == 0) damage.note("function {} is used, but not defined", function_id);
  lines_.push_back(function);
  return functions_[function].key + Key{line, column};
}

size_t Tables::bytes() const {
  return mapping_ids_.bytes() + function_ids_.bytes() + location_ids_.bytes() + mappings_.bytes() + functions_.bytes() +
         location_keys_.bytes() + line_ends_.bytes() + bytes_of(lines_);
}

}  // namespace ingle::delta

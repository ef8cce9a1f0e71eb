#include "delta/output.h"

namespace ingle::delta {
namespace {

// A written value is never longer than the values it was made from, so a sample can outgrow its part of the input
// only by the tag and length of its packed values, and by its own length.
constexpr size_t kMostSampleGrowth = 8;

char* copy_records(const Layout& layout, std::span<const Record> records, char* out) {
  for (const Record& record : records) out = copy_with_slack(out, layout.whole(record));
  return out;
}

char* write_strings(const Layout& layout, const Strings& strings, char* out) {
  static constexpr char kBlank[kSlack] = {profile_field::kString, 0};
  const std::span<const Record> records = layout.strings();
  for (Text text = 0; text < records.size(); ++text) {
    const std::string_view choices[] = {{kBlank, 2}, layout.whole(records[text])};  // A branch would be mispredicted.
    out = copy_with_slack(out, choices[strings.is_kept(text) ? 1 : 0]);
  }
  return out;
}

}  // namespace

std::string_view Output::write(const SamplePath& path, const Samples& samples, std::span<const uint32_t> rows,
                               const Header& header, int64_t duration) {
  const Layout& layout = samples.layout;
  const size_t most = layout.input_size() + layout.samples().size() * kMostSampleGrowth + 1 + kMaxVarintBytes;
  char* out = copy_records(layout, header.carried(), out_.reset(most + kSlack));
  if (duration != 0) {
    *out = profile_field::kDuration;
    out = write_varint(out + 1, duration);
  }
  out = path.write(samples, rows, used_locations_.reset_to_zero(layout.locations().size() + 1), out);
  out = copy_records(layout, layout.mappings(), out);
  out = write_locations(samples, out);
  out = write_functions(samples, out);
  out = write_strings(layout, samples.strings, out);
  return {out_.data(), static_cast<size_t>(out - out_.data())};
}

// Lists the used ones among items 1 to `count`, without a branch for each.
std::span<const uint32_t> Output::list_used(const bool* used, size_t count) {
  uint32_t* items = items_.reset(count);
  size_t found = 0;
  for (uint32_t item = 1; item <= count; ++item) {
    items[found] = item;
    found += used[item] ? 1 : 0;
  }
  return {items, found};
}

char* Output::write_locations(const Samples& samples, char* out) {
  const std::span<const Record> records = samples.layout.locations();
  bool* used_functions = used_functions_.reset_to_zero(samples.layout.functions().size() + 1);
  for (const Frame location : list_used(used_locations_.data(), records.size())) {
    out = copy_with_slack(out, samples.layout.whole(records[location - 1]));
    for (const uint32_t function : samples.tables.functions_of(location)) used_functions[function] = true;
  }
  return out;
}

char* Output::write_functions(const Samples& samples, char* out) {
  const std::span<const Record> records = samples.layout.functions();
  for (const uint32_t item : list_used(used_functions_.data(), records.size())) {
    out = copy_with_slack(out, samples.layout.whole(records[item - 1]));
    const Tables::Function& function = samples.tables.function(item);
    samples.strings.keep(function.name);
    samples.strings.keep(function.system_name);
    samples.strings.keep(function.file);
  }
  return out;
}

}  // namespace ingle::delta

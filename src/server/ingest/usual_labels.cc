#include "server/ingest/usual_labels.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>

#include "base/hash.h"
#include "base/text.h"
#include "base/valid_utf8.h"
#include "formats/pprof_lazy.h"

namespace ingle {
namespace {

constexpr size_t kSpanDigits = 16;
constexpr size_t kTraceDigits = 32;

// The Go agent's session id is all that tells two processes with the same labels apart.
constexpr std::string_view kSessionLabel = "__session_id__";

struct Spelling {
  std::string_view sent;
  std::string_view ours;  // Empty if the label is dropped.
  size_t digits = 0;      // Of an id.
  bool decimal = false;
  bool stays = false;  // Beside ours, since dashboards select by it.
};

constexpr auto kSpellings = std::to_array<Spelling>({
    {"span_id", "span_id", kSpanDigits},
    {"span.id", "span_id", kSpanDigits},
    {"profile_id", "span_id", kSpanDigits},
    {"span id", "span_id", kSpanDigits, true},
    {"root_span_id", "root_span_id", kSpanDigits},
    {"local root span id", "root_span_id", kSpanDigits, true},
    {"trace_id", "trace_id", kTraceDigits},
    {"trace.id", "trace_id", kTraceDigits},
    {"trace id", "trace_id", kTraceDigits, true},
    {"trace endpoint", "endpoint"},
    {.sent = "span_name", .ours = "endpoint", .stays = true},
    {.sent = "http.route", .ours = "endpoint", .stays = true},
    {"thread name", "thread_name"},
    {"thread.name", "thread_name"},
    {"thread id", "thread_id"},
    {"thread.id", "thread_id"},
    {"end_timestamp_ns", ""},  // No two samples would add up.
});

const Spelling* spelling_of(std::string_view key) {
  for (const Spelling& spelling : kSpellings) {
    if (spelling.sent == key) return &spelling;
  }
  return nullptr;
}

// It sees every string of every upload, so it takes eight bytes at a time. The last eight may overlap.
bool is_ascii(std::string_view text) {
  uint64_t bits = 0;
  if (text.size() < sizeof bits) return std::all_of(text.begin(), text.end(), [](char c) { return (c & 0x80) == 0; });
  for (size_t at = 0; at < text.size(); at += sizeof bits) {
    uint64_t word = 0;
    std::memcpy(&word, text.data() + std::min(at, text.size() - sizeof word), sizeof word);
    bits |= word;
  }
  return (bits & 0x8080808080808080) == 0;
}

bool is_utf8(std::string_view text) {
  if (is_ascii(text)) return true;
  while (const size_t length = utf8_length(text)) text.remove_prefix(length);
  return text.empty();
}

void report_bad_text(std::string_view text, Repairs& repairs) {
  if (repairs.contains("invalid_utf8")) return;
  repairs.emplace("invalid_utf8", in_quotes(text) + " is not UTF-8, so its bad bytes show as U+FFFD");
}

void mend(std::string& text, Repairs& repairs) {
  if (is_utf8(text)) return;
  report_bad_text(text, repairs);
  text = with_valid_utf8(text);
}

// Empty for zero, which stands for no span. Text that is no id stays as it is.
std::string id_text(const SampleLabel& label, const Spelling& spelling) {
  const std::string& text = label.text;
  const auto is_hex = [](char c) { return is_digit(c) || (c >= 'a' && c <= 'f') || (c >= 'A' && c <= 'F'); };
  auto number = static_cast<uint64_t>(label.number);
  if (!text.empty()) {
    const char* end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(text.data(), end, number);
    if (!spelling.decimal || stop != end || error != std::errc() || text.size() == kTraceDigits) {
      if (text.size() != spelling.digits || !std::all_of(text.begin(), text.end(), is_hex)) return text;
      return text.find_first_not_of('0') == std::string::npos ? "" : to_lower(text);
    }
  }
  return number == 0 ? "" : fmt::format("{:0{}x}", number, spelling.digits);
}

// A label that is in our spelling already wins over one that would become it.
void make_usual(LabelSet& labels, Repairs& repairs) {
  // Each of our few keys is looked for once, since a sample may repeat a label any number of times.
  std::array<std::string_view, kSpellings.size()> settled;
  const auto is_wanted = [&](std::string_view key) {
    const auto ends_search = [&](std::string_view other) { return other == key || other.empty(); };
    if (std::exchange(*std::find_if(settled.begin(), settled.end(), ends_search), key) == key) return false;
    return std::none_of(labels.begin(), labels.end(), [&](const SampleLabel& label) { return label.key == key; });
  };
  const size_t count = labels.size();
  for (size_t i = 0; i < count; ++i) {
    SampleLabel& label = labels[i];
    for (std::string* text : {&label.key, &label.text, &label.unit}) mend(*text, repairs);
    const Spelling* spelling = spelling_of(label.key);
    if (spelling == nullptr) continue;
    if (spelling->digits > 0) label = {label.key, id_text(label, *spelling)};
    if (spelling->sent == spelling->ours) continue;
    SampleLabel ours = spelling->stays ? label : std::exchange(label, {});
    ours.key = spelling->ours;
    if (!ours.key.empty() && is_wanted(spelling->ours)) labels.push_back(std::move(ours));
  }
  std::erase_if(labels, [](const SampleLabel& l) { return l.text.empty() && l.number == 0 && l.unit.empty(); });
}

// Never within a character.
void cut(std::string& text, size_t size) {
  if (text.size() <= size) return;
  while (size > 0 && (text[size] & 0xC0) == 0x80) --size;
  text.resize(size);
  text.shrink_to_fit();  // Many profiles may wait for one commit, each with its own copy.
}

void name_service(Labels& labels, Repairs& repairs) {
  if (labels.contains(kServiceLabel)) return;
  for (const char* other : {"service.name", "service"}) {
    if (auto label = labels.extract(other)) {
      labels.emplace(kServiceLabel, std::move(label.mapped()));
      return;
    }
  }
  labels.emplace(kServiceLabel, "unknown_service");
  repairs.emplace("no_service", "the profile names no service, so it is stored under unknown_service");
}

void fit_limits(Labels& labels, const Limits& limits, Repairs& repairs) {
  for (auto label = labels.begin(); label != labels.end();) {
    auto& [name, value] = *label;
    if (name.size() + value.size() > limits.max_label_bytes) {
      repairs.emplace("long_label", fmt::format("the label {} is cut to the limit of {} bytes (max_label_bytes)",
                                                in_quotes(name), limits.max_label_bytes));
      cut(value, limits.max_label_bytes - std::min<uint64_t>(name.size(), limits.max_label_bytes));
    }
    label = value.empty() ? labels.erase(label) : std::next(label);
  }
  for (auto label = labels.end(); labels.size() > limits.max_series_labels && label != labels.begin();) {
    if ((--label)->first == kServiceLabel) continue;
    repairs["many_labels"] = fmt::format("the labels from {} on are over the limit of {} (max_series_labels)",
                                         in_quotes(label->first), limits.max_series_labels);
    label = labels.erase(label);
  }
}

// A series for each request would swamp the store. The id is still part of what was sent.
void move_to_samples(const std::string& name, const std::string& id, Upload& upload, Repairs& repairs) {
  repairs.emplace("id_in_series",
                  fmt::format("the label {} is moved from the process to its samples", in_quotes(name)));
  upload.body_hash = fingerprint(fmt::format("{} {} {}", upload.body_hash, name, id));
  for (LabelSet& labels : upload.profile.label_sets) {
    const auto is_same = [&](const SampleLabel& label) { return label.key == name; };
    if (std::none_of(labels.begin(), labels.end(), is_same)) labels.push_back({name, id.substr(0, 2 * kTraceDigits)});
  }
}

}  // namespace

void make_labels_usual(Upload& upload, const Limits& limits, Repairs& repairs) {
  Labels kept;
  for (auto& [sent_name, value] : upload.series.labels) {
    if (value.empty() || (sent_name.starts_with("__") && sent_name != kSessionLabel)) continue;
    std::string name = sent_name;
    mend(name, repairs);
    mend(value, repairs);
    const Spelling* spelling = spelling_of(name);
    if (name.empty()) {
      repairs.emplace("bad_label", fmt::format("the label with the value {} has no name", in_quotes(value)));
    } else if (spelling != nullptr && spelling->digits > 0) {
      move_to_samples(name, value, upload, repairs);
    } else {
      kept.emplace(std::move(name), std::move(value));
    }
  }
  name_service(kept, repairs);
  fit_limits(kept, limits, repairs);
  upload.series.labels = std::move(kept);
  for (LabelSet& labels : upload.profile.label_sets) make_usual(labels, repairs);
}

void mend_names(Upload& upload, Repairs& repairs) {
  Profile& profile = upload.profile;
  Period& period = profile.metadata.period;
  for (std::string* text : {&upload.series.name, &period.type, &period.unit}) mend(*text, repairs);
  for (Column& column : profile.columns) {
    mend(column.type.name, repairs);
    mend(column.type.unit, repairs);
  }
  const auto check = [&](std::string_view text) {
    if (!is_utf8(text)) report_bad_text(text, repairs);
  };
  report_bad_utf8(pprof_source(upload.stacks.get()).strings, repairs);
  const uint32_t strings = profile.tree.size().strings;
  for (uint32_t id = 0; id < strings; ++id) check(profile.tree.text(StringId{id}));
}

void report_bad_utf8(std::span<const std::string_view> texts, Repairs& repairs) {
  for (const std::string_view text : texts) {
    if (!is_utf8(text)) return report_bad_text(text, repairs);
  }
}

}  // namespace ingle

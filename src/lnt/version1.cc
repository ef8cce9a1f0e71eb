#include "lnt/version1.h"

#include <fmt/core.h>

#include <bit>
#include <cmath>
#include <span>

#include "base/text.h"
#include "lnt/compression.h"
#include "lnt/parts.h"
#include "lnt/pickle.h"
#include "lnt/reader.h"

namespace ingle::lnt {
namespace {

using Kind = Pickle::Kind;
using Id = Pickle::Id;

constexpr std::string_view kPart = "pickle";

// The memo lets a few bytes stand for any amount. A real profile takes about four times its pickle in memory.
uint64_t max_output_bytes(size_t pickle_bytes, const ReadOptions& options) {
  return std::min<uint64_t>(options.max_model_bytes, 64 * kMiB + 32 * pickle_bytes);
}

// Follows only the shape of a profile, which is six levels deep, so a cycle shows as a value of the wrong kind. Every
// value that it visits is paid for, however often the memo repeats it.
class Walker {
 public:
  Walker(const Pickle& pickle, uint64_t max_bytes, const ReadOptions& options)
      : pickle_(pickle), allowance_(max_bytes), options_(options) {}

  Result<Document> document() {
    INGLE_ASSIGN(const Entries top, entries(pickle_.root, "the profile"));
    const std::optional<Id> counters = find(top, "counters");
    const std::optional<Id> functions = find(top, "functions");
    if (!counters || !functions) return damage(kPart, R"(the profile must have "counters" and "functions")");
    Document document;
    if (const auto format = find(top, "disassembly-format")) {
      INGLE_ASSIGN(document.index.disassembly_format, text(*format, "the disassembly format"));
    }
    INGLE_ASSIGN(document.index.counters, totals(*counters));
    INGLE_ASSIGN(auto all, function_list(*functions));
    set_functions(document, std::move(all));
    document.index.units = guess_units(document.index);
    return document;
  }

 private:
  struct Entry {
    std::string_view name;
    Id value;
  };
  using Entries = std::vector<Entry>;

  static Failure must_be(std::string_view what, std::string_view kind) {
    return damage(kPart, fmt::format("{} must be {}", what, kind));
  }

  static std::optional<Id> find(const Entries& entries, std::string_view name) {
    const auto found = std::find_if(entries.begin(), entries.end(), [&](const Entry& e) { return e.name == name; });
    if (found == entries.end()) return {};
    return found->value;
  }

  Status pay(uint64_t bytes) {
    if (!allowance_.take(bytes)) return allowance_.refusal(kPart);
    return {};
  }

  Result<std::string_view> text(Id id, std::string_view what) {
    const Pickle::Value& value = pickle_.values[id];
    if (value.kind != Kind::kText) return must_be(what, "a string");
    const std::string_view bytes = pickle_.texts[value.bits];
    INGLE_TRY(pay(bytes.size()));
    if (!is_utf8(bytes)) return must_be(what, "UTF-8");
    return bytes;
  }

  Result<double> number(Id id) const {
    const Pickle::Value& value = pickle_.values[id];
    if (value.kind == Kind::kWhole) return static_cast<double>(value.bits);
    if (value.kind == Kind::kNegative) return -static_cast<double>(value.bits);
    const auto fraction = std::bit_cast<double>(value.bits);
    // The bound keeps sums finite.
    if (value.kind == Kind::kFloat && std::abs(fraction) <= 0x1p128) return fraction;
    return must_be("a counter", "a number within the range of a float");
  }

  Result<std::span<const Id>> list(Id id, std::string_view what) const {
    const Pickle::Value& value = pickle_.values[id];
    if (value.kind != Kind::kList && value.kind != Kind::kTuple) return must_be(what, "a list");
    return std::span<const Id>(pickle_.items[value.bits]);
  }

  // Sorted by name.
  Result<Entries> entries(Id id, std::string_view what) {
    const Pickle::Value& value = pickle_.values[id];
    if (value.kind != Kind::kDict) return must_be(what, "a dictionary");
    const std::vector<Id>& items = pickle_.items[value.bits];
    INGLE_TRY(pay(items.size() / 2 * sizeof(Entry)));
    Entries found;
    found.reserve(items.size() / 2);
    for (size_t i = 0; i < items.size(); i += 2) {
      INGLE_ASSIGN(const std::string_view name, text(items[i], "a key"));
      found.push_back({name, items[i + 1]});
    }
    keep_last_by_name(found);
    return found;
  }

  Result<std::vector<Total>> totals(Id id) {
    INGLE_ASSIGN(const Entries all, entries(id, "the totals"));
    std::vector<Total> out;
    for (const Entry& entry : all) {
      const Pickle::Value& value = pickle_.values[entry.value];
      INGLE_ASSIGN(const double amount, number(entry.value));
      if (value.kind != Kind::kWhole && (amount < 0 || amount >= 0x1p64)) return must_be("a total", "from 0 to 2^64");
      out.push_back({std::string(entry.name), value.kind == Kind::kWhole ? value.bits : static_cast<uint64_t>(amount)});
    }
    return out;
  }

  Result<std::vector<Counter>> counters_of(Id id) {
    INGLE_ASSIGN(const Entries all, entries(id, "the counters"));
    INGLE_TRY(pay(all.size() * (sizeof(Counter) + sizeof(std::string))));
    std::vector<Counter> out;
    for (const Entry& entry : all) {
      INGLE_ASSIGN(const double value, number(entry.value));
      out.push_back({std::string(entry.name), value});
    }
    return out;
  }

  Result<Instruction> instruction(Id id, const std::vector<std::string>& names) {
    INGLE_ASSIGN(const auto row, list(id, "an instruction"));
    if (row.size() != 3) return must_be("an instruction", "a list of its counters, address and text");
    INGLE_TRY(pay(sizeof(Instruction) + names.size() * sizeof(double)));
    if (pickle_.values[row[1]].kind != Kind::kWhole) return must_be("an address", "a whole number of 0 or more");
    Instruction out{.address = pickle_.values[row[1]].bits, .values = std::vector<double>(names.size())};
    INGLE_ASSIGN(out.text, text(row[2], "an instruction's text"));
    INGLE_ASSIGN(const Entries all, entries(row[0], "an instruction's counters"));
    for (const Entry& entry : all) {
      INGLE_ASSIGN(const double value, number(entry.value));
      const auto name = std::lower_bound(names.begin(), names.end(), entry.name);
      if (name != names.end() && *name == entry.name) out.values[name - names.begin()] = value;
    }
    return out;
  }

  Status read_function(Id id, FunctionWithCode& out) {
    INGLE_TRY(pay(2 * sizeof out));
    INGLE_ASSIGN(const Entries fields, entries(id, "a function"));
    if (const auto counters = find(fields, "counters")) {
      INGLE_ASSIGN(out.function.counters, counters_of(*counters));
    }
    out.code.counters = names_of(out.function.counters);
    const std::optional<Id> data = find(fields, "data");
    if (!data) return {};
    INGLE_ASSIGN(const auto rows, list(*data, "a function's data"));
    if (rows.size() > options_.max_function_instructions) {
      return past_limit(kPart, "the length", options_.max_function_instructions, "instructions");
    }
    out.code.instructions.reserve(rows.size());
    for (const Id row : rows) {
      INGLE_ASSIGN(Instruction next, instruction(row, out.code.counters));
      out.code.instructions.push_back(std::move(next));
    }
    return {};
  }

  Result<std::vector<FunctionWithCode>> function_list(Id id) {
    INGLE_ASSIGN(const Entries all, entries(id, "the functions"));
    std::vector<FunctionWithCode> out;
    for (const Entry& entry : all) {
      out.push_back({.function = {.name = std::string(entry.name)}});
      const Status status = read_function(entry.value, out.back());
      if (status) continue;
      return fail(status.error().fault, status.error().message + ", in the function " + in_quotes(entry.name));
    }
    return out;
  }

  const Pickle& pickle_;
  Allowance allowance_;
  const ReadOptions& options_;
};

}  // namespace

bool starts_as_version1(std::string_view start) {
  if (form_of(start) != Form::kVersion1) return false;
  Budget one_step(0);
  Expansion out;
  static_cast<void>(expand_zlib(kPart, start, one_step, out));  // What came before a failure is enough.
  const std::string_view pickle = out.bytes();
  if (pickle.size() < 2) return false;
  // Protocol 0, protocol 1, and the later ones, which state their number.
  return pickle.starts_with("(d") || pickle[0] == '}' || (pickle[0] == '\x80' && pickle[1] >= 2 && pickle[1] < '\t');
}

Result<Document> read_version1(std::string_view blob, const ReadOptions& options) {
  Budget budget(options.max_expanded_bytes);
  Expansion pickle;
  INGLE_TRY(expand_zlib(kPart, blob, budget, pickle));
  return read_pickled_profile(pickle.bytes(), options);
}

Result<Document> read_pickled_profile(std::string_view pickle, const ReadOptions& options) {
  INGLE_ASSIGN(const Pickle values, read_pickle(pickle, options.max_model_bytes / 2));
  return Walker(values, max_output_bytes(pickle.size(), options), options).document();
}

}  // namespace ingle::lnt

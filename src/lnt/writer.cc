#include "lnt/writer.h"

#include <fmt/core.h>

#include <array>
#include <bit>
#include <future>
#include <limits>
#include <map>
#include <unordered_map>

#include "base/out_of_memory.h"
#include "base/text.h"
#include "lnt/compression.h"
#include "lnt/limits.h"
#include "lnt/parts.h"
#include "lnt/sections.h"

namespace ingle::lnt {
namespace {

constexpr ReadOptions kLimits;

std::string storable(std::string_view text) {
  if (text.find('\n') == std::string_view::npos && is_utf8(text)) return std::string(text);
  std::string out;
  while (!text.empty()) {
    const size_t length = text[0] == '\n' ? 0 : utf8_length(text);
    out += length == 0 ? printable(text.substr(0, 1)) : text.substr(0, length);
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return out;
}

void append_text(std::string& out, std::string_view text) { out.append(text).push_back('\n'); }

Status append_single(std::string& out, Section section, double value) {
  if (!(value >= 0 && value <= std::numeric_limits<float>::max())) {
    return damage(part_name(section), fmt::format("version 2 cannot hold the value {}", value));
  }
  append_varint(out, value == 0 ? 0 : std::bit_cast<uint32_t>(static_cast<float>(value)));
  return {};
}

// Positions in `items`, by their names as they are stored.
using Order = std::map<std::string, size_t>;

template <class Item>
Result<Order> order_of(const std::vector<Item>& items, Section section) {
  Order order;
  for (const Item& item : items) {
    if (order.emplace(storable(item.name), order.size()).second) continue;
    return damage(part_name(section), fmt::format("the name {} is there twice", in_quotes(item.name)));
  }
  return order;
}

class Writer {
 public:
  explicit Writer(const Document& document) : index_(document.index), code_(document.code) {}

  Result<std::string> write() && {
    if (code_.size() != index_.functions.size()) return fail(Fault::kInternal, "a function has no code");
    append_text(out_[kHeader], storable(index_.disassembly_format));
    write_names();
    INGLE_TRY(write_totals());
    INGLE_ASSIGN(const Order functions, order_of(index_.functions, kFunctions));
    append_varint(out_[kFunctions], functions.size());
    for (const auto& [name, position] : functions) {
      const Status status = write_function(name, index_.functions[position], code_[position]);
      if (!status) return fail(status.error().fault, status.error().message + ", in the function " + in_quotes(name));
    }
    if (out_[kTextPool].empty()) out_[kTextPool] = "\n";
    return finish();
  }

 private:
  void write_names() {
    for (const std::string& name : counter_names(index_)) counter_ids_.emplace(storable(name), 0);
    append_varint(out_[kCounterNamePool], counter_ids_.size());
    size_t next = 0;
    for (auto& [name, id] : counter_ids_) {
      id = next++;
      append_text(out_[kCounterNamePool], name);
    }
  }

  Status write_totals() {
    INGLE_ASSIGN(const Order totals, order_of(index_.counters, kTopLevelCounters));
    append_varint(out_[kTopLevelCounters], totals.size());
    for (const auto& [name, position] : totals) {
      append_varint(out_[kTopLevelCounters], counter_ids_.at(name));
      append_varint(out_[kTopLevelCounters], index_.counters[position].value);
    }
    return {};
  }

  Status write_function(const std::string& name, const Function& function, const Code& code) {
    if (code.instructions.size() > kLimits.max_function_instructions) {
      return past_limit(part_name(kFunctions), "the length", kLimits.max_function_instructions, "instructions");
    }
    INGLE_ASSIGN(const Order counters, order_of(function.counters, kFunctions));
    std::string& out = out_[kFunctions];
    append_text(out, name);
    append_varint(out, code.instructions.size());
    for (const Section section : {kLineCounters, kLineAddresses, kLineText}) append_varint(out, out_[section].size());
    append_varint(out, counters.size());
    std::vector<size_t> columns;
    for (const auto& [counter, position] : counters) {
      append_varint(out, counter_ids_.at(counter));
      INGLE_TRY(append_single(out, kFunctions, function.counters[position].value));
      columns.push_back(find_counter(code, function.counters[position].name).value_or(SIZE_MAX));
    }
    return write_instructions(code, columns);
  }

  // The format has no step backwards, so they go by address.
  Status write_instructions(const Code& code, const std::vector<size_t>& columns) {
    std::vector<const Instruction*> order;
    order.reserve(code.instructions.size());
    for (const Instruction& instruction : code.instructions) order.push_back(&instruction);
    std::stable_sort(order.begin(), order.end(), [](const auto* a, const auto* b) { return a->address < b->address; });
    uint64_t last = 0;
    for (const Instruction* instruction : order) {
      for (const size_t column : columns) {
        const double value = column < instruction->values.size() ? instruction->values[column] : 0;
        INGLE_TRY(append_single(out_[kLineCounters], kLineCounters, value));
      }
      append_varint(out_[kLineAddresses], instruction->address - last);
      last = instruction->address;
      const auto [entry, is_new] = text_offsets_.try_emplace(instruction->text, out_[kTextPool].size());
      if (is_new) append_text(out_[kTextPool], storable(instruction->text));
      append_varint(out_[kLineText], entry->second);
    }
    out_[kLineText] += '\0';
    return {};
  }

  Result<std::string> finish() {
    uint64_t expanded = 0;
    for (const Section section : kBzip2Sections) expanded += out_[section].size();
    if (expanded > kLimits.max_expanded_bytes) {
      return past_limit("the profile", "its expanded size", kLimits.max_expanded_bytes);
    }
    const auto policy = expanded < kMiB ? std::launch::deferred : std::launch::async | std::launch::deferred;
    std::vector<std::future<void>> tasks;
    tasks.reserve(kBzip2Sections.size());
    for (const Section section : kBzip2Sections) {
      tasks.push_back(std::async(policy, [this, section] { out_[section] = compress_bzip2(out_[section]); }));
    }
    for (std::future<void>& task : tasks) task.get();
    Sections sections;
    std::copy(out_.begin(), out_.end(), sections.begin());
    std::string blob = join_sections(sections);
    if (blob.size() > kLimits.max_blob_bytes) return past_limit("the profile", "its size", kLimits.max_blob_bytes);
    return blob;
  }

  const Index& index_;
  const std::vector<Code>& code_;
  std::map<std::string, size_t> counter_ids_;
  std::unordered_map<std::string_view, uint64_t> text_offsets_;
  std::array<std::string, kSectionCount> out_;
};

}  // namespace

Result<std::string> write_version2(const Document& document) {
  return catching_out_of_memory([&] { return Writer(document).write(); });
}

}  // namespace ingle::lnt

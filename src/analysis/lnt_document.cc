#include "analysis/lnt_document.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

#include "base/text.h"
#include "lnt/limits.h"
#include "native/disassembler.h"
#include "symbols/demangle.h"

namespace ingle {
namespace {

using Amounts = std::vector<double>;  // One for each counter.

struct Routine {
  std::string name;
  std::string file;                        // Of its binary, without folders.
  const native::Binary* binary = nullptr;  // These two are null if its code is not known.
  const native::Symbol* symbol = nullptr;
  Amounts own;
  std::map<uint64_t, Amounts> by_address;
};

// An LNT counter has no unit, so CPU time takes the name of perf's clock, by which it is known for nanoseconds.
std::string counter_name(const Profile& profile, const Column& column) {
  const auto is_clock = [](const Column& other) { return other.type.name == "cpu-clock"; };
  const bool is_time = column.type.name == "cpu" && column.type.unit == "nanoseconds";
  return is_time && std::none_of(profile.columns.begin(), profile.columns.end(), is_clock) ? "cpu-clock"
                                                                                           : column.type.name;
}

// LNT keeps what an event counted, and not how many samples that took.
std::vector<const Column*> counters_of(const Profile& profile) {
  std::set<std::string> sample_counts;
  for (const Column& column : profile.columns) {
    sample_counts.insert(column.type.name == "cpu" ? "samples" : column.type.name + "_samples");
  }
  std::vector<const Column*> counters;
  for (const Column& column : profile.columns) {
    if (!sample_counts.contains(column.type.name)) counters.push_back(&column);
  }
  std::sort(counters.begin(), counters.end(),
            [&](auto* a, auto* b) { return counter_name(profile, *a) < counter_name(profile, *b); });
  return counters;
}

uint64_t whole_total(const Column& column) {
  const Number total = column.total();
  if (const auto* exact = std::get_if<int64_t>(&total)) return *exact;
  return static_cast<uint64_t>(std::min(std::round(as_double(total)), 0x1p63));
}

class Maker {
 public:
  Maker(const Profile& profile, const native::MappedBinaries& binaries)
      : profile_(profile), binaries_(binaries), counters_(counters_of(profile)) {}

  Result<lnt::Document> make(std::vector<std::string>& warnings) && {
    for (size_t row = 0; row < profile_.samples.size(); ++row) INGLE_TRY(add_sample(row));
    lnt::Document document{{.disassembly_format = "llvm-objdump"}};
    for (const Column* column : counters_)
      document.index.counters.push_back({counter_name(profile_, *column), whole_total(*column)});
    for (const auto& [name, routine] : by_distinct_names()) {
      INGLE_ASSIGN(lnt::Code code, code_of(*routine));
      if (code.instructions.empty()) lacking_.insert(routine->file);
      lnt::Function& function =
          document.index.functions.emplace_back(lnt::Function{name, {}, code.instructions.size()});
      for (size_t i = 0; i < counters_.size(); ++i) function.counters.push_back({code.counters[i], routine->own[i]});
      document.code.push_back(std::move(code));
    }
    const auto has_code = [](const lnt::Code& code) { return !code.instructions.empty(); };
    if (std::none_of(document.code.begin(), document.code.end(), has_code)) return no_code();
    if (!lacking_files().empty()) {
      warnings.push_back(
          fmt::format("the code of {} is not at hand, so some functions have no instructions; `ingle convert` takes "
                      "binaries with --binary",
                      lacking_files()));
    }
    return document;
  }

 private:
  Status add_sample(size_t row) {
    Amounts amounts;
    for (const Column* column : counters_) {
      std::visit([&](const auto& values) { amounts.push_back(static_cast<double>(values[row])); }, column->values);
      if (amounts.back() >= 0) continue;
      return fail(Fault::kBadInput, fmt::format("LNT takes no negative values, and {} has some; choose another type "
                                                "with --type",
                                                in_quotes(column->type.name)));
    }
    if (std::all_of(amounts.begin(), amounts.end(), [](double amount) { return amount == 0; })) return {};
    const NodeId leaf = profile_.samples[row].node;
    const Frame& frame = profile_.tree.frame_of(leaf);
    const native::Binary* binary = binaries_[at(frame.mapping)].get();
    const auto address = binary != nullptr ? native::address_of(profile_.tree, frame, *binary) : std::nullopt;
    const native::Symbol* symbol = address ? binary->function_at(*address) : nullptr;
    Routine& routine = symbol != nullptr ? routine_of(frame, *binary, *symbol) : routine_without_code(leaf);
    add(routine.own, amounts);
    if (symbol != nullptr) add(routine.by_address[*address], amounts);
    has_addresses_ |= frame.offset != 0;
    return {};
  }

  static void add(Amounts& sum, const Amounts& more) {
    sum.resize(more.size());
    for (size_t i = 0; i < more.size(); ++i) sum[i] += more[i];
  }

  std::string file_of(const Frame& frame) const {
    const std::string_view path = profile_.tree.text(profile_.tree.mapping(frame.mapping).file);
    return std::string(path.substr(path.rfind('/') + 1));
  }

  Routine& routine_of(const Frame& frame, const native::Binary& binary, const native::Symbol& symbol) {
    const std::string& build_id = binary.facts().build_id;
    Routine& routine = routines_[{build_id.empty() ? file_of(frame) : build_id, symbol.address, ""}];
    if (routine.symbol != nullptr) return routine;
    const std::string name(symbol.name);
    return routine = {demangle(name).value_or(name), file_of(frame), &binary, &symbol};
  }

  // What has no name is added up by binary, as in "[libz.so.1]".
  Routine& routine_without_code(NodeId leaf) {
    const CallTree& tree = profile_.tree;
    while (tree.frame_of(leaf).inlined && tree.node(leaf).parent != kRoot) leaf = tree.node(leaf).parent;
    const std::string file = file_of(tree.frame_of(leaf));
    std::string name = file.starts_with('[') ? file : fmt::format("[{}]", file.empty() ? "unknown" : file);
    if (tree.frame_of(leaf).has_symbol()) name = tree.function_name(tree.node(leaf).frame);
    return routines_.try_emplace({file, 0, name}, Routine{name, file}).first->second;
  }

  // Of functions with one name, the hottest keeps it.
  std::map<std::string, const Routine*> by_distinct_names() const {
    std::vector<const Routine*> order;
    order.reserve(routines_.size());
    for (const auto& [key, routine] : routines_) order.push_back(&routine);
    std::stable_sort(order.begin(), order.end(), [](auto* a, auto* b) { return a->own > b->own; });
    std::map<std::string, const Routine*> named;
    for (const Routine* routine : order) {
      std::string name = routine->name;
      for (int tries = 1; !named.emplace(name, routine).second; ++tries) {
        name = fmt::format("{} [{}{}]", routine->name, routine->file, tries == 1 ? "" : fmt::format(" {}", tries));
      }
    }
    return named;
  }

  // Only the lack of a disassembler is a failure.
  Result<lnt::Code> code_of(const Routine& routine) {
    lnt::Code code;
    for (const Column* column : counters_) code.counters.push_back(counter_name(profile_, *column));
    if (routine.symbol == nullptr) return code;
    Result<std::vector<native::Instruction>> decoded = native::disassemble(*routine.binary, *routine.symbol);
    if (!decoded && decoded.error().fault == Fault::kUnavailable) return Failure(decoded.error());
    if (!decoded) problem_ = decoded.error().message;
    if (!decoded || decoded->empty() || decoded->size() > lnt::ReadOptions().max_function_instructions) return code;
    for (native::Instruction& one : *decoded) {
      code.instructions.push_back({one.address, std::move(one.text), Amounts(counters_.size())});
    }
    for (const auto& [address, amounts] : routine.by_address) {
      const auto after = std::upper_bound(code.instructions.begin() + 1, code.instructions.end(), address,
                                          [](uint64_t place, const auto& one) { return place < one.address; });
      add(std::prev(after)->values, amounts);
    }
    return code;
  }

  // The kernel and JITs have no binary that could be given.
  std::string lacking_files() const {
    constexpr size_t kMostFiles = 5;
    std::vector<std::string> files;
    for (const std::string& file : lacking_) {
      if (!file.empty() && !file.starts_with('[') && !file.ends_with(".map")) files.push_back(printable(file));
    }
    if (files.size() > kMostFiles) {
      files.resize(kMostFiles);
      files.emplace_back("more");
    }
    return join(files, ", ");
  }

  Failure no_code() const {
    if (!has_addresses_) return fail(Fault::kBadInput, "this profile has no addresses, and so holds no instructions");
    const std::string files = lacking_files();
    std::string cause = fmt::format("no binary with symbols was found{}; give `ingle convert` one with --binary",
                                    files.empty() ? "" : " for " + files);
    if (!problem_.empty()) cause = problem_;
    return fail(Fault::kBadInput, "an LNT profile holds instructions, and " + cause);
  }

  const Profile& profile_;
  const native::MappedBinaries& binaries_;
  const std::vector<const Column*> counters_;
  std::map<std::tuple<std::string, uint64_t, std::string>, Routine> routines_;  // By binary, and address or name.
  std::set<std::string> lacking_;
  std::string problem_;  // Of the last function that could not be disassembled.
  bool has_addresses_ = false;
};

}  // namespace

Result<lnt::Document> lnt_document(const Profile& profile, const native::MappedBinaries& binaries,
                                   std::vector<std::string>& warnings) {
  return Maker(profile, binaries).make(warnings);
}

}  // namespace ingle

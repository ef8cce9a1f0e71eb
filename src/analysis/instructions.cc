#include "analysis/instructions.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <tuple>
#include <unordered_map>

#include "analysis/outermost.h"
#include "native/disassembler.h"
#include "native/symbolize.h"
#include "symbols/demangle.h"

namespace ingle {
namespace {

constexpr size_t kMostMissing = 20;

bool is_compiled(std::string_view file) {
  const auto endings = {".c", ".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp", ".go", ".rs", ".s", ".S", ".zig", ".f90"};
  return std::any_of(endings.begin(), endings.end(), [&](const char* ending) { return file.ends_with(ending); });
}

struct Heat {
  double self = 0;
  double total = 0;
};

// A function of a binary. In the lists of these and of sites, position 0 stands for none.
struct Host {
  MappingId mapping{};
  uint64_t address = 0;
  Heat heat;
  double matched = 0;
  LabelSetId labels{};
  std::optional<FrameId> named;  // A frame that has its name.
  std::vector<uint32_t> sites;
};

// An address in a host.
struct Site {
  uint32_t host = 0;
  uint64_t address = 0;
  Heat heat;
};

class Lister {
 public:
  Lister(const Profile& profile, const FunctionSearch& search, const FindBinary& find_binary, Deadline deadline)
      : tree_(profile.tree),
        search_(search),
        find_binary_(find_binary),
        deadline_(std::move(deadline)),
        matches_(tree_.size().frames),
        site_of_(tree_.size().frames) {}

  Result<InstructionListing> run(const Profile& profile, const Column& column, size_t limit) {
    std::visit([&](const auto& values) { add_up(profile.samples, values); }, column.values);
    for (const auto& [mapping, frames] : frames_in_use()) INGLE_TRY(find_sites(mapping, frames));
    if (hosts_.size() > 1) find_heat();

    std::vector<uint32_t> order(hosts_.size() - 1);
    std::iota(order.begin(), order.end(), 1);
    std::stable_sort(order.begin(), order.end(),
                     [&](uint32_t a, uint32_t b) { return std::abs(hosts_[a].matched) > std::abs(hosts_[b].matched); });
    size_t tried = 0;
    for (; tried < order.size() && (limit == 0 || out_.functions.size() < limit); ++tried)
      INGLE_TRY(add_function(hosts_[order[tried]]));
    out_.function_count = out_.functions.size() + order.size() - tried;
    return std::move(out_);
  }

 private:
  template <class V>
  void add_up(const std::vector<Sample>& samples, const std::vector<V>& values) {
    nodes_.resize(tree_.size().nodes);
    labels_.resize(nodes_.size());
    for (size_t row = 0; row < samples.size(); ++row) {
      if (values[row] == 0) continue;
      Heat& heat = nodes_[at(samples[row].node)];
      heat.total = heat.self += static_cast<double>(values[row]);
      labels_[at(samples[row].node)] = samples[row].labels;
    }
    for (uint32_t node = tree_.size().nodes - 1; node > 0; --node) {
      if (!labels_[node]) continue;
      nodes_[parent_of(node)].total += nodes_[node].total;
      labels_[parent_of(node)] = labels_[node];
    }
  }

  uint32_t parent_of(uint32_t node) const { return at(tree_.node(NodeId{node}).parent); }
  uint32_t frame_of(uint32_t node) const { return at(tree_.node(NodeId{node}).frame); }

  bool matches(const std::string& name) {
    const auto [verdict, is_new] = verdicts_.try_emplace(name);
    if (is_new) verdict->second = search_.matches(name);
    return verdict->second;
  }

  // Those that have an address, of the mappings in which one matches.
  std::map<MappingId, std::vector<FrameId>> frames_in_use() {
    std::vector<bool> is_used(tree_.size().frames);
    for (uint32_t node = 1; node < nodes_.size(); ++node) {
      if (labels_[node]) is_used[frame_of(node)] = true;
    }
    std::map<MappingId, std::vector<FrameId>> frames;
    std::vector<bool> is_wanted(tree_.size().mappings);
    for (uint32_t id = 0; id < is_used.size(); ++id) {
      if (!is_used[id]) continue;
      const Frame& frame = tree_.frame(FrameId{id});
      if (frame.offset != 0) frames[frame.mapping].push_back(FrameId{id});
      const Place place = place_of(tree_, FrameId{id});
      if (!matches(place.function) || !search_.allows(place)) continue;
      matches_[id] = true;
      out_.is_native |= frame.offset != 0 || frame.mapping != kNoMapping || is_compiled(place.file);
      frame.offset != 0 ? void(is_wanted[at(frame.mapping)] = true) : note({MissingCode::kNoAddresses});
    }
    std::erase_if(frames, [&](const auto& entry) { return !is_wanted[at(entry.first)]; });
    return frames;
  }

  void note(MissingCode missing) {
    const bool is_known = std::find(out_.missing.begin(), out_.missing.end(), missing) != out_.missing.end();
    if (!is_known && out_.missing.size() < kMostMissing) out_.missing.push_back(std::move(missing));
  }

  void note(MissingCode::Reason reason, MappingId id, std::string detail = "") {
    const Mapping& mapping = tree_.mapping(id);
    note({reason, std::string(tree_.text(mapping.file)), std::string(tree_.text(mapping.build_id)), std::move(detail)});
  }

  // Frames that match make hosts, and then all frames find their sites in those.
  Status find_sites(MappingId mapping, std::vector<FrameId> frames) {
    INGLE_TRY(deadline_.check());
    INGLE_ASSIGN(const std::shared_ptr<const native::Binary> binary, find_binary_(mapping));
    if (!binary) {
      note(MissingCode::kNoBinary, mapping);
      return {};
    }
    const std::string& build_id = binary->facts().build_id;
    const std::string build = build_id.empty() ? std::string(tree_.text(tree_.mapping(mapping).file)) : build_id;
    std::stable_partition(frames.begin(), frames.end(), [&](FrameId id) { return matches_[at(id)]; });
    for (const FrameId id : frames) {
      const std::optional<uint64_t> address = native::address_of(tree_, tree_.frame(id), *binary);
      const native::Symbol* function = address ? binary->code_around(*address) : nullptr;
      if (function == nullptr && matches_[at(id)]) {
        note(MissingCode::kNoCode, mapping,
             address ? "it has no symbol there, so where the function starts is not known" : "it has no code there");
      }
      if (function == nullptr) continue;
      if (matches_[at(id)] && host_ids_.try_emplace({build, function->address}, hosts_.size()).second)
        hosts_.push_back({mapping, function->address});

      const auto host = host_ids_.find({build, function->address});
      if (host == host_ids_.end()) continue;
      site_of_[at(id)] = site_at(host->second, *address);
      if (const Frame& frame = tree_.frame(id); !frame.inlined && !native::is_bare(tree_, frame))
        hosts_[host->second].named = id;
    }
    return {};
  }

  uint32_t site_at(uint32_t host, uint64_t address) {
    const auto [site, is_new] = site_ids_.try_emplace({host, address}, sites_.size());
    if (is_new) sites_.push_back({host, address});
    if (is_new) hosts_[host].sites.push_back(site->second);
    return site->second;
  }

  // Calls `add(key, node)` for each node with a key that no node above it has.
  template <class KeyOf, class Add>
  void for_outermost(size_t key_count, KeyOf key_of, Add add) const {
    std::vector<uint32_t> keys(nodes_.size());
    for (uint32_t node = 1; node < keys.size(); ++node) keys[node] = key_of(frame_of(node));
    const std::vector<bool> is_outermost =
        outermost_nodes([&](uint32_t node) { return parent_of(node); }, keys, key_count);
    for (uint32_t node = 1; node < keys.size(); ++node) {
      if (is_outermost[node] && labels_[node]) add(keys[node], node);
    }
  }

  // A sample counts once in each total, however often its stack repeats the address or the function.
  void find_heat() {
    for (uint32_t node = 1; node < nodes_.size(); ++node)
      sites_[site_of_[frame_of(node)]].heat.self += nodes_[node].self;
    for (const Site& site : sites_) hosts_[site.host].heat.self += site.heat.self;
    const auto host_of = [&](uint32_t frame) { return sites_[site_of_[frame]].host; };
    for_outermost(
        sites_.size(), [&](uint32_t frame) { return site_of_[frame]; },
        [&](uint32_t site, uint32_t node) { sites_[site].heat.total += nodes_[node].total; });
    for_outermost(hosts_.size(), host_of, [&](uint32_t host, uint32_t node) {
      hosts_[host].heat.total += nodes_[node].total;
      hosts_[host].labels = *labels_[node];
    });
    for_outermost(
        hosts_.size(), [&](uint32_t frame) { return matches_[frame] ? host_of(frame) : 0; },
        [&](uint32_t host, uint32_t node) { hosts_[host].matched += nodes_[node].total; });
  }

  Status add_function(const Host& host) {
    INGLE_TRY(deadline_.check());
    INGLE_ASSIGN(const std::shared_ptr<const native::Binary> binary, find_binary_(host.mapping));
    const native::Symbol* symbol = binary ? binary->code_around(host.address) : nullptr;
    if (symbol == nullptr) return {};  // It was deleted meanwhile.
    Result<std::vector<native::Instruction>> code = disassemble(*binary, *symbol);
    if (!code) {
      const bool is_llvms = code.error().fault == Fault::kUnavailable;
      is_llvms ? note({.reason = MissingCode::kNoDisassembler, .detail = code.error().message})
               : note(MissingCode::kNoCode, host.mapping, code.error().message);
      return {};
    }
    FunctionInstructions& function =
        out_.functions.emplace_back(FunctionInstructions{name_of(host, *symbol),
                                                         std::string(tree_.text(tree_.mapping(host.mapping).file)),
                                                         binary->facts().build_id,
                                                         host.heat.self,
                                                         host.heat.total,
                                                         host.labels,
                                                         {{"total", "self"}}});
    std::vector<lnt::Instruction>& instructions = function.code.instructions;
    for (native::Instruction& one : *code) instructions.push_back({one.address, std::move(one.text), {0, 0}});
    for (const uint32_t id : host.sites) {
      const auto after = std::upper_bound(instructions.begin() + 1, instructions.end(), sites_[id].address,
                                          [](uint64_t address, const auto& one) { return address < one.address; });
      std::prev(after)->values[FunctionInstructions::kTotal] += sites_[id].heat.total;
      std::prev(after)->values[FunctionInstructions::kSelf] += sites_[id].heat.self;
    }
    add_lines(*binary, function);
    return {};
  }

  // A stripped binary may have no name for it.
  std::string name_of(const Host& host, const native::Symbol& symbol) {
    if (!symbol.name.empty()) return readable(std::string(symbol.name));
    return host.named ? tree_.function_name(*host.named) : fmt::format("function at {:#x}", symbol.address);
  }

  const std::string& readable(const std::string& name) {
    const auto [known, is_new] = readable_names_.try_emplace(name);
    return is_new ? known->second = demangle(name).value_or(name) : known->second;
  }

  void add_lines(const native::Binary& binary, FunctionInstructions& function) {
    std::map<std::tuple<std::string, std::string, int64_t, bool>, uint32_t> known;
    for (const lnt::Instruction& instruction : function.code.instructions) {
      const std::vector<native::SourceFrame> frames = binary.frames_at(instruction.address);
      std::optional<uint32_t>& index = function.line_of.emplace_back();
      if (frames.empty() || frames.back().line == 0) continue;
      const native::SourceFrame& inner = frames.back();
      const bool is_asked =
          std::any_of(frames.begin(), frames.end(), [&](const auto& frame) { return matches(readable(frame.name)); });
      const auto [entry, is_new] = known.try_emplace({inner.name, inner.file, inner.line, is_asked}, known.size());
      index = entry->second;
      if (is_new)
        function.lines.push_back(
            {readable(inner.name), inner.file, inner.start_line, inner.line, frames.size() > 1, is_asked});
    }
  }

  const CallTree& tree_;
  const FunctionSearch& search_;
  const FindBinary& find_binary_;
  Deadline deadline_;
  std::vector<Heat> nodes_;
  std::vector<std::optional<LabelSetId>> labels_;  // By node: those of a sample in its subtree that has a value.
  std::vector<bool> matches_;                      // These two are by frame.
  std::vector<uint32_t> site_of_;
  std::vector<Host> hosts_ = std::vector<Host>(1);
  std::vector<Site> sites_ = std::vector<Site>(1);
  std::map<std::pair<std::string, uint64_t>, uint32_t> host_ids_;  // By build and address.
  std::map<std::pair<uint32_t, uint64_t>, uint32_t> site_ids_;
  std::unordered_map<std::string, bool> verdicts_;
  std::unordered_map<std::string, std::string> readable_names_;
  InstructionListing out_;
};

}  // namespace

Result<InstructionListing> list_instructions(const Profile& profile, const Column& column, const FunctionSearch& search,
                                             const FindBinary& find_binary, size_t limit, Deadline deadline) {
  return Lister(profile, search, find_binary, std::move(deadline)).run(profile, column, limit);
}

}  // namespace ingle

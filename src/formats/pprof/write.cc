#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>
#include <unordered_map>

#include "base/hash.h"
#include "base/id_index.h"
#include "formats/pprof.h"
#include "formats/pprof_message.h"
#include "profile/tree_copy.h"

namespace ingle {
namespace {

// Each value takes over the rounding error of those before it, so that the total is off by a half at most.
std::vector<int64_t> as_integers(const Values& values) {
  if (const auto* integers = std::get_if<std::vector<int64_t>>(&values)) return *integers;
  constexpr double kLargest = 0x1.fffffffffffffp62;
  std::vector<int64_t> rounded;
  double error = 0;
  for (const double value : std::get<std::vector<double>>(values)) {
    const double wanted = value == 0 ? 0 : std::clamp(value + error, -kLargest, kLargest);
    rounded.push_back(std::llrint(wanted));
    if (value != 0) error = wanted - static_cast<double>(rounded.back());
  }
  return rounded;
}

class Converter {
 public:
  explicit Converter(const Profile& profile)
      : in_(profile), tree_(profile.tree), chain_of_node_(profile.tree), steps_(tree_.size().nodes) {
    chain_index_.add(0);
  }

  // Serialized messages add up by being appended, so the samples go out in batches, and only the tables are kept.
  std::string write() && {
    text("");
    if (tree_.size().mappings > 1) mapping(MappingId{1});  // Tools take the first for the main binary.
    std::vector<std::vector<int64_t>> columns;
    for (const Column& column : in_.columns) {
      batch_.sample_types.push_back({text(column.type.name), text(column.type.unit)});
      columns.push_back(as_integers(column.values));
    }
    std::vector<pprof::Run> label_sets;
    for (const LabelSet& labels : in_.label_sets) label_sets.push_back(add_labels(labels));
    for (size_t row = 0; row < in_.samples.size(); ++row) {
      const Sample& sample = in_.samples[row];
      batch_.samples.push_back(
          {add_stack(sample.node), {batch_.values.size(), columns.size()}, label_sets[at(sample.labels)]});
      for (const auto& column : columns) batch_.values.push_back(column[row]);
      if (batch_.stacks.size() + batch_.values.size() >= kBatchNumbers) write_batch();
    }
    write_batch();
    add_metadata(in_.metadata);
    return std::move(bytes_ += pprof::serialize(out_));
  }

 private:
  static constexpr size_t kBatchNumbers = 8192;

  void write_batch() {
    bytes_ += pprof::serialize(batch_);
    batch_.sample_types.clear();
    batch_.samples.clear();
    batch_.stacks.clear();
    batch_.values.clear();
  }

  // `content` must live as long as the profile.
  pprof::Index text(std::string_view content) {
    const auto [entry, added] = strings_.try_emplace(content, out_.strings.size());
    if (added) out_.strings.push_back(content);
    return entry->second;
  }

  pprof::Index text(StringId id) {
    pprof::Index& known = tree_strings_[at(id)];
    return known != 0 || id == kEmptyString ? known : known = text(tree_.text(id));
  }

  pprof::Run add_labels(const LabelSet& labels) {
    const pprof::Run run{batch_.labels.size(), labels.size()};
    for (const SampleLabel& l : labels) batch_.labels.push_back({text(l.key), text(l.text), l.number, text(l.unit)});
    return run;
  }

  // From a node to its caller's: over one location, which may be several frames.
  struct Step {
    uint32_t location = UINT32_MAX;
    NodeId caller{};
  };

  pprof::Run add_stack(NodeId node) {
    const size_t begin = batch_.stacks.size();
    while (node != kRoot) {
      Step& step = steps_[at(node)];
      if (step.location == UINT32_MAX) step = step_from(node);
      batch_.stacks.push_back(step.location);
      node = step.caller;
    }
    return {begin, batch_.stacks.size() - begin};
  }

  Step step_from(NodeId node) {
    const pprof::Index index = location(chain_of(node));
    for (size_t n = std::max<size_t>(1, out_.locations[index].lines.size); n > 0; --n) node = tree_.node(node).parent;
    return {static_cast<uint32_t>(index), node};
  }

  // A location has one mapping, that of its innermost frame. A caller with no symbol is named after its own mapping.
  bool shares_location(const Node& link) const {
    const Frame& frame = tree_.frame(link.frame);
    if (!frame.inlined || link.parent == kRoot) return false;
    const Frame& caller = tree_.frame_of(link.parent);
    return caller.has_symbol() || caller.mapping == frame.mapping;
  }

  // A chain is a frame and the frames that it was inlined into: what pprof calls a location.
  NodeId chain_of(NodeId node) {
    return chain_of_node_.map(node, [&](NodeId parent_chain, NodeId child) {
      const Node& link = tree_.node(child);
      const NodeId outer = shares_location(link) ? parent_chain : kRoot;
      const uint32_t id = chain_index_.find_or_add(hash_words(at(outer), at(link.frame)), [&](uint32_t known) {
        return known != 0 && chains_[known].link.parent == outer && chains_[known].link.frame == link.frame;
      });
      if (id == chains_.size()) chains_.push_back({{outer, link.frame}});
      return NodeId{id};
    });
  }

  pprof::Index location(NodeId chain) {
    pprof::Index& index = chains_[at(chain)].location;
    if (index != pprof::kNone) return index;
    const Node& innermost = chains_[at(chain)].link;
    const Frame& frame = tree_.frame(innermost.frame);
    pprof::Location location{mapping(frame.mapping), address(frame), {out_.lines.size()}, frame.folded};
    const bool bare = !frame.has_symbol() && frame.file == kEmptyString && frame.line == 0 && innermost.parent == kRoot;
    for (; chain != kRoot && !bare; chain = chains_[at(chain)].link.parent) {
      const Frame& level = tree_.frame(chains_[at(chain)].link.frame);
      out_.lines.push_back({function(level), level.line, level.column});
      ++location.lines.size;
    }
    out_.locations.push_back(location);
    return index = out_.locations.size() - 1;
  }

  uint64_t address(const Frame& frame) const {
    const Mapping& in = tree_.mapping(frame.mapping);
    return frame.offset == 0 ? 0 : frame.offset - in.offset + in.start;
  }

  pprof::Index function(const Frame& frame) {
    const pprof::Function wanted{text(frame.name), text(frame.system_name), text(frame.file), frame.start_line};
    const auto key = [](const pprof::Function& f) { return std::tuple(f.name, f.system_name, f.file, f.start_line); };
    const uint32_t id =
        function_index_.find_or_add(hash_words(wanted.name, wanted.system_name, wanted.file, wanted.start_line),
                                    [&](uint32_t known) { return key(out_.functions[known]) == key(wanted); });
    if (id == out_.functions.size()) out_.functions.push_back(wanted);
    return id;
  }

  pprof::Index mapping(MappingId id) {
    if (id == kNoMapping) return pprof::kNone;
    const auto [entry, added] = mappings_.try_emplace(id, out_.mappings.size());
    if (added) {
      const Mapping& in = tree_.mapping(id);
      const auto has = [&](Mapping::SymbolFlags flag) { return (in.symbols & flag) != 0; };
      out_.mappings.push_back({in.start, in.start + in.size, in.offset, text(in.file), text(in.build_id),
                               has(Mapping::kFunctions), has(Mapping::kFiles), has(Mapping::kLines),
                               has(Mapping::kInlinedFrames)});
    }
    return entry->second;
  }

  void add_metadata(const Metadata& metadata) {
    out_.time_nanos = metadata.time;
    out_.duration_nanos = metadata.duration;
    out_.period_type = {text(metadata.period.type), text(metadata.period.unit)};
    out_.period = metadata.period.length;
    out_.default_sample_type = text(metadata.default_type);
    out_.drop_frames = text(metadata.drop_frames);
    out_.keep_frames = text(metadata.keep_frames);
    out_.doc_url = text(metadata.doc_url);
    for (const std::string& comment : metadata.comments) out_.comments.push_back(text(comment));
  }

  struct Chain {
    Node link;  // The chain that it was inlined into, and its own frame.
    pprof::Index location = pprof::kNone;
  };

  const Profile& in_;
  const CallTree& tree_;
  std::string bytes_;
  pprof::Message batch_;  // The samples that are not yet in bytes_, and all the labels.
  pprof::Message out_;    // The tables and the metadata.
  std::unordered_map<std::string_view, pprof::Index> strings_;
  std::vector<pprof::Index> tree_strings_ = std::vector<pprof::Index>(tree_.size().strings);  // 0 until it is added.
  IdIndex function_index_;
  std::map<MappingId, pprof::Index> mappings_;
  NodeMap<NodeId> chain_of_node_;
  std::vector<Step> steps_;  // By node.
  IdIndex chain_index_;
  std::vector<Chain> chains_ = {{}};  // The first is the empty chain.
};

}  // namespace

std::string write_pprof(const Profile& profile) { return Converter(profile).write(); }

}  // namespace ingle

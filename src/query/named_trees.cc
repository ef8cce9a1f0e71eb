#include "query/named_trees.h"

#include <algorithm>

#include "native/symbolize.h"

namespace ingle {
namespace {

constexpr Nanos kKeptUnusedFor = kHour;
constexpr uint32_t kStepsBetweenChecks = 4096;

}  // namespace

// One tree, as far as it is named. What was done before a failure is kept.
class NamedTrees::Work {
 public:
  Work(std::string_view tenant, Detail detail) : tenant_(tenant), namer_(detail) { images_.push_back(kRoot); }

  // Whether it was made with those editions, which are by mapping. Either list may be the longer.
  bool agrees_with(const std::vector<uint64_t>& editions) const {
    const auto [ours, theirs] = std::mismatch(editions_.begin(), editions_.end(), editions.begin(), editions.end());
    return ours == editions_.end() || theirs == editions.end();
  }

  Status catch_up(const CallTree& stored, const std::vector<uint64_t>& editions, BinaryLibrary& library,
                  Deadline& deadline) {
    for (auto id = static_cast<uint32_t>(editions_.size()); id < editions.size(); ++id) {
      namer_.add_mapping(stored, MappingId{id}, nullptr);
      editions_.push_back(editions[id]);
    }
    INGLE_TRY(add_frames(stored, library, deadline));
    for (auto id = static_cast<uint32_t>(images_.size()); id < stored.size().nodes; ++id) {
      if (id % kStepsBetweenChecks == 0) INGLE_TRY(check(deadline));
      const Node& node = stored.node(NodeId{id});
      images_.push_back(namer_.extend(images_[at(node.parent)], node.frame));
    }
    return {};
  }

  NamedTree snapshot() const { return {namer_.tree().snapshot(), images_.prefix()}; }

  // An estimate, with indexes and room to grow.
  uint64_t memory_bytes() const {
    const TreeSize size = namer_.tree().size();
    return uint64_t{160} * size.strings + uint64_t{100} * size.frames + uint64_t{24} * size.nodes +
           uint64_t{20} * frame_count_ + 6 * images_.size();
  }

 private:
  // A tree may hold many builds, so only one binary is held at a time.
  Status add_frames(const CallTree& stored, BinaryLibrary& library, Deadline& deadline) {
    std::map<std::string_view, std::vector<FrameId>> by_build;
    for (uint32_t id = frame_count_; id < stored.size().frames; ++id) {
      const MappingId mapping = stored.frame(FrameId{id}).mapping;
      const StringId build = editions_[at(mapping)] != 0 ? stored.mapping(mapping).build_id : kEmptyString;
      if (!namer_.has_frame(FrameId{id})) by_build[stored.text(build)].push_back(FrameId{id});
    }
    for (const auto& [build_id, frames] : by_build) {
      INGLE_ASSIGN(const std::shared_ptr<const native::Binary> binary, library.find(tenant_, build_id));
      for (size_t i = 0; i < frames.size(); ++i) {
        if (i % kStepsBetweenChecks == 0) INGLE_TRY(check(deadline));
        namer_.add_frame(stored, frames[i], binary.get());
      }
    }
    frame_count_ = std::max(frame_count_, stored.size().frames);
    return {};
  }

  // Inlining multiplies frames.
  Status check(Deadline& deadline) const {
    const TreeSize size = namer_.tree().size();
    if (std::max(size.nodes, size.frames) > Limits().max_profile_frames)
      return fail(Fault::kTooLarge, "with their inlined functions, the stacks of this service have too many frames");
    return deadline.check();
  }

  std::string tenant_;
  native::FrameNamer namer_;
  std::vector<uint64_t> editions_;
  uint32_t frame_count_ = 0;  // All the stored frames below it are added.
  AppendOnly<NodeId> images_;
};

struct NamedTrees::Entry {
  std::mutex mutex;  // Guards the next.
  std::unique_ptr<Work> work;
  uint64_t bytes = 0;  // These two are guarded by the outer mutex.
  Nanos used = 0;
};

Result<std::optional<NamedTree>> NamedTrees::name(std::string_view tenant, TreeIdentity id, const CallTree& stored,
                                                  Detail detail, Deadline& deadline) {
  INGLE_TRY(library_.refresh());
  std::vector<uint64_t> editions(stored.size().mappings);
  for (uint32_t mapping = 1; mapping < editions.size(); ++mapping)
    editions[mapping] = library_.edition_of(tenant, stored.text(stored.mapping(MappingId{mapping}).build_id));
  if (std::all_of(editions.begin(), editions.end(), [](uint64_t edition) { return edition == 0; })) return std::nullopt;

  const std::shared_ptr<Entry> entry = entry_of(id, detail);
  const std::lock_guard lock(entry->mutex);
  // If memory runs out halfway, the work is lost rather than left in pieces.
  std::unique_ptr<Work> work = std::move(entry->work);
  if (!work || !work->agrees_with(editions)) work = std::make_unique<Work>(tenant, detail);
  const Status status = work->catch_up(stored, editions, library_, deadline);
  entry->work = std::move(work);
  resize(*entry, entry->work->memory_bytes());
  INGLE_TRY(status);
  return entry->work->snapshot();
}

std::shared_ptr<NamedTrees::Entry> NamedTrees::entry_of(TreeIdentity id, Detail detail) {
  const std::lock_guard lock(mutex_);
  const Nanos now = steady_now();
  std::erase_if(entries_, [&](const auto& entry) { return now - entry.second->used > kKeptUnusedFor; });
  std::shared_ptr<Entry>& entry = entries_[{id, detail}];
  if (!entry) entry = std::make_shared<Entry>();
  entry->used = now;
  return entry;
}

// One that is dropped while it is in use lasts until that use ends.
void NamedTrees::resize(Entry& entry, uint64_t bytes) {
  const std::lock_guard lock(mutex_);
  entry.bytes = bytes;
  entry.used = steady_now();
  uint64_t total = 0;
  for (const auto& [key, other] : entries_) total += other->bytes;
  while (total > budget_ && entries_.size() > 1) {
    const auto oldest = std::min_element(entries_.begin(), entries_.end(),
                                         [](const auto& a, const auto& b) { return a.second->used < b.second->used; });
    total -= oldest->second->bytes;
    entries_.erase(oldest);
  }
}

}  // namespace ingle

#include "formats/otlp/stacks.h"

#include <algorithm>

#include "formats/pprof/convert.h"
#include "formats/pprof/frames.h"
#include "formats/spelling.h"

namespace ingle::otlp {
namespace {

// The store keeps a list by place for each upload. One that uses a far smaller share of the locations than this numbers
// its own.
constexpr uint64_t kLeastShare = 16;

// A place is a location, or its position in own_locations_.
class DictionaryStacks : public LazyStacks {
 public:
  DictionaryStacks(std::shared_ptr<const Dictionary> dictionary, std::vector<uint32_t> stacks)
      : dictionary_(std::move(dictionary)), stacks_(std::move(stacks)), stack_digests_(stacks_.size()) {
    uint64_t frames = 0;
    for (size_t i = 0; i < stacks_.size(); ++i) {
      const Stack& stack = dictionary_->stacks[stacks_[i]];
      stack_digests_[i] = stack.digest;
      frames += stack.frames;
    }
    has_own_places_ = frames * kLeastShare < dictionary_->locations.size();
    if (has_own_places_) number_places();
  }

  std::span<const Digest128> stack_digests() const override { return stack_digests_; }
  std::span<const Digest128> place_digests() const override {
    return has_own_places_ ? own_digests_ : dictionary_->location_digests;
  }

  std::span<const Place> places_of(size_t sample) const override {
    asked_places_.clear();
    append_locations(stacks_[sample], asked_places_);
    std::reverse(asked_places_.begin(), asked_places_.end());
    if (!has_own_places_) return asked_places_;
    for (Place& place : asked_places_)
      place = std::lower_bound(own_locations_.begin(), own_locations_.end(), place) - own_locations_.begin();
    return asked_places_;
  }

  Spelling spell(std::span<const Place> places) const override {
    ProfileBuilder builder;
    FrameMaker maker(*dictionary_, builder.tree());
    Spelling spelling;
    for (const Place place : places) {
      maker.append_frames(has_own_places_ ? own_locations_[place] : place, spelling.frames);
      spelling.ends.push_back(static_cast<uint32_t>(spelling.frames.size()));
    }
    return demangled(std::move(spelling), std::move(builder));
  }

 private:
  void append_locations(uint32_t stack, std::vector<uint64_t>& out) const {
    dictionary_->stacks[stack].locations.visit_from_root([&](uint64_t location) {
      out.push_back(location);
      return true;
    });
  }

  void number_places() {
    for (const uint32_t stack : stacks_) append_locations(stack, own_locations_);
    std::sort(own_locations_.begin(), own_locations_.end());
    own_locations_.erase(std::unique(own_locations_.begin(), own_locations_.end()), own_locations_.end());
    for (const uint64_t location : own_locations_) own_digests_.push_back(dictionary_->location_digests[location]);
  }

  std::shared_ptr<const Dictionary> dictionary_;
  std::vector<uint32_t> stacks_;
  std::vector<Digest128> stack_digests_;
  bool has_own_places_ = false;
  std::vector<uint64_t> own_locations_;  // Sorted.
  std::vector<Digest128> own_digests_;
  mutable std::vector<Place> asked_places_;
};

}  // namespace

std::shared_ptr<const LazyStacks> lazy_stacks(std::shared_ptr<const Dictionary> dictionary,
                                              std::vector<uint32_t> stacks) {
  return std::make_shared<DictionaryStacks>(std::move(dictionary), std::move(stacks));
}

MappingId FrameMaker::mapping(pprof::Index index) {
  if (index == pprof::kNone) return kNoMapping;
  const pprof::Mapping& in = dictionary_.tables.mappings[index];
  const StringId file = string(in.file);
  return out_.intern(pprof::to_mapping(in, file, string(in.build_id)));
}

void FrameMaker::append_frames(size_t location, std::vector<FrameId>& frames) {
  lines_.clear();
  const pprof::Location in = dictionary_.location(location, lines_);
  const Frame frame{.mapping = mapping(in.mapping), .offset = pprof::offset_of(dictionary_.tables, in)};
  const auto string_at = [this](pprof::Index index) { return string(index); };
  pprof::append_line_frames(frame, lines_, dictionary_.tables, string_at, out_, frames);
}

StringId FrameMaker::string(pprof::Index index) {
  if (index == 0) return kEmptyString;
  const auto [known, is_new] = strings_.try_emplace(index);
  if (is_new) known->second = out_.intern(dictionary_.tables.strings[index]);
  return known->second;
}

NodeMaker::NodeMaker(const Dictionary& dictionary, TreeBuilder& out)
    : dictionary_(dictionary),
      out_(out),
      maker_(dictionary, out),
      runs_(dictionary.locations.size()),
      nodes_(dictionary.stacks.size()) {
  if (dictionary.tables.mappings.size() > 1) maker_.mapping(1);  // A main binary stays the first.
}

NodeId NodeMaker::node(uint32_t stack) {
  NodeId& node = nodes_[stack];
  if (node != kRoot) return node;
  dictionary_.stacks[stack].locations.visit_from_root([&](uint64_t location) {
    Run& run = runs_[location];
    if (run.end == 0) {
      run.begin = frames_.size();
      maker_.append_frames(location, frames_);
      run.end = frames_.size();
    }
    for (size_t i = run.begin; i < run.end; ++i) node = out_.child(node, frames_[i]);
    return true;
  });
  return node;
}

}  // namespace ingle::otlp

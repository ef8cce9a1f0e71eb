#include <algorithm>
#include <deque>
#include <map>

#include "base/hash.h"
#include "base/limits.h"
#include "store/part.h"

namespace ingle {
namespace {

// Vectors are fetched many at a time, by the size of the ones before.
constexpr size_t kFirstFetch = 32;
constexpr size_t kLargestFetch = 512;
constexpr size_t kBytesOfFetch = 2 * kMiB;

struct HeadProfiles {
  std::vector<ProfileRow> rows;  // By span.
  std::deque<std::string> totals;
  std::vector<int64_t> expected;  // The ids of the vectors that will be read, in that order.
};

class HeadReader : public PartReader {
 public:
  HeadReader(CatalogReader& catalog, std::shared_ptr<const Index> index, std::shared_ptr<const HeadProfiles> profiles)
      : catalog_(catalog), index_(std::move(index)), profiles_(std::move(profiles)) {}

  Result<std::span<const ProfileRow>> profiles(uint32_t span, bool with_vectors) override {
    row_ = profiles_->rows[span];
    if (with_vectors) {
      const int64_t id = head_id_of(index_->spans[span]);
      if (!vectors_.contains(id)) INGLE_TRY(fetch_from(id));
      row_.vector = vectors_[id];
    }
    return std::span<const ProfileRow>(&row_, 1);
  }

  Result<std::string_view> rollup(const Rollup& /*rollup*/) override {
    return fail(Fault::kInternal, "the head has no roll-ups");
  }

 private:
  // Takes those that are expected after it too.
  Status fetch_from(int64_t id) {
    const std::span<const int64_t> expected = profiles_->expected;
    if (place_ >= expected.size() || expected[place_] != id)
      place_ = std::find(expected.begin(), expected.end(), id) - expected.begin();
    const std::span<const int64_t> ids = place_ < expected.size()
                                             ? expected.subspan(place_, std::min(fetch_size_, expected.size() - place_))
                                             : std::span<const int64_t>(&id, 1);
    place_ += ids.size();
    vectors_.clear();
    size_t bytes = 1;
    INGLE_TRY(catalog_.read_head_vectors(ids, [&](const HeadVector& row) {
      bytes += vectors_.emplace(row.id, row.vector).first->second.size();
      return Status();
    }));
    fetch_size_ = std::clamp<size_t>(kBytesOfFetch * ids.size() / bytes, 1, kLargestFetch);
    return {};
  }

  CatalogReader& catalog_;
  std::shared_ptr<const Index> index_;
  std::shared_ptr<const HeadProfiles> profiles_;
  ProfileRow row_;
  std::map<int64_t, std::string> vectors_;  // Of the last fetch.
  size_t place_ = 0;                        // Where among the expected ones it ended.
  size_t fetch_size_ = kFirstFetch;
};

class HeadBuilder {
 public:
  Status add(const HeadRow& row) {
    const uint32_t series = by_description_.find_or_add(
        hash_bytes(row.series), [&](uint32_t known) { return descriptions_[known] == row.series; });
    if (series == descriptions_.size()) {
      INGLE_ASSIGN(const Series decoded, decode_series(descriptions_.emplace_back(row.series)));
      index_->add_series(decoded.labels, decoded.shape);
    }
    index_->spans.push_back({.series = series, .vectors = {static_cast<uint64_t>(row.id)}});
    profiles_->rows.push_back(row.profile);
    profiles_->rows.back().totals = profiles_->totals.emplace_back(row.profile.totals);
    return index_->digests.add({&row.profile, 1}, index_->shapes[index_->series[series].shape]);
  }

  Part finish(CatalogReader& catalog, const TreeRow& trees) const {
    const auto open = [&catalog, index = index_, profiles = profiles_]() -> Result<std::unique_ptr<PartReader>> {
      return std::make_unique<HeadReader>(catalog, index, profiles);
    };
    const auto prefetch = [profiles = profiles_](const std::vector<Piece>& pieces) {
      profiles->expected.clear();
      for (const Piece& piece : pieces) profiles->expected.push_back(static_cast<int64_t>(piece.offset));
    };
    return {.trees = trees, .index = index_, .open = open, .prefetch = prefetch};
  }

 private:
  std::shared_ptr<Index> index_ = std::make_shared<Index>();
  std::shared_ptr<HeadProfiles> profiles_ = std::make_shared<HeadProfiles>();
  std::vector<std::string> descriptions_;
  IdIndex by_description_;
};

}  // namespace

Result<std::vector<Part>> head_parts(CatalogReader& catalog, std::span<const TreeRow> trees, TimeRange range) {
  std::vector<HeadBuilder> builders(trees.size());
  const auto ask = [&]() -> Status {
    for (size_t i = 0; i < trees.size(); ++i) {
      INGLE_TRY(catalog.scan_head(trees[i].ids.lines, range,
                                  [&builders, i](const HeadRow& row) { return builders[i].add(row); }));
    }
    return {};
  };
  INGLE_TRY(catalog.together(ask));
  std::vector<Part> parts;
  parts.reserve(trees.size());
  for (size_t i = 0; i < trees.size(); ++i) parts.push_back(builders[i].finish(catalog, trees[i]));
  return parts;
}

Result<Part> head_part(CatalogReader& catalog, const TreeRow& trees, TimeRange range) {
  INGLE_ASSIGN(std::vector<Part> parts, head_parts(catalog, {&trees, 1}, range));
  return std::move(parts.front());
}

}  // namespace ingle

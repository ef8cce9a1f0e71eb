#include <deque>

#include "base/hash.h"
#include "store/part.h"

namespace ingle {
namespace {

struct HeadProfiles {
  std::vector<ProfileRow> rows;  // By span.
  std::deque<std::string> totals;
};

class HeadReader : public PartReader {
 public:
  HeadReader(CatalogReader& catalog, std::shared_ptr<const Index> index, std::shared_ptr<const HeadProfiles> profiles)
      : catalog_(catalog), index_(std::move(index)), profiles_(std::move(profiles)) {}

  Result<std::span<const ProfileRow>> profiles(uint32_t span, bool with_vectors) override {
    row_ = profiles_->rows[span];
    if (with_vectors) {
      INGLE_TRY(catalog_.read_head_vector(static_cast<int64_t>(index_->spans[span].vectors.offset), vector_));
      row_.vector = vector_;
    }
    return std::span<const ProfileRow>(&row_, 1);
  }

  Result<std::string_view> rollup(const Rollup& /*rollup*/) override {
    return fail(Fault::kInternal, "the head has no roll-ups");
  }

 private:
  CatalogReader& catalog_;
  std::shared_ptr<const Index> index_;
  std::shared_ptr<const HeadProfiles> profiles_;
  ProfileRow row_;
  std::string vector_;
};

}  // namespace

Result<Part> head_part(CatalogReader& catalog, const TreeRow& trees, TimeRange range) {
  const auto index = std::make_shared<Index>();
  const auto profiles = std::make_shared<HeadProfiles>();
  std::vector<std::string> descriptions;
  IdIndex by_description;
  INGLE_TRY(catalog.scan_head(trees.ids.lines, range, [&](const HeadRow& row) -> Status {
    const uint32_t series = by_description.find_or_add(
        hash_bytes(row.series), [&](uint32_t known) { return descriptions[known] == row.series; });
    if (series == descriptions.size()) {
      INGLE_ASSIGN(const Series decoded, decode_series(descriptions.emplace_back(row.series)));
      index->add_series(decoded.labels, decoded.shape);
    }
    index->spans.push_back({.series = series, .vectors = {static_cast<uint64_t>(row.id)}});
    profiles->rows.push_back(row.profile);
    profiles->rows.back().totals = profiles->totals.emplace_back(row.profile.totals);
    return index->digests.add({&row.profile, 1}, index->shapes[index->series[series].shape]);
  }));
  const auto open = [&catalog, index, profiles]() -> Result<std::unique_ptr<PartReader>> {
    return std::make_unique<HeadReader>(catalog, index, profiles);
  };
  return Part{.trees = trees, .index = index, .open = open};
}

}  // namespace ingle

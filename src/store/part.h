// The store is made of parts: packs, and for each line tree what the head has of it. They are read alike.
#pragma once

#include <memory>
#include <span>
#include <string>

#include "store/index.h"
#include "store/shelf.h"

namespace ingle {

// Reads one part. What it returns lasts until its next call.
class PartReader {
 public:
  virtual ~PartReader() = default;

  // By start. Vectors are left empty unless they are asked for.
  virtual Result<std::span<const ProfileRow>> profiles(uint32_t span, bool with_vectors) = 0;
  virtual Result<std::string_view> rollup(const Rollup& rollup) = 0;
};

struct Part {
  TreeRow trees;
  std::shared_ptr<const Index> index;
  std::optional<PackRow> pack;  // Nothing for the head.
  // A reader may hold a file open, so keep one only while it is used. It must not outlive the snapshot.
  std::function<Result<std::unique_ptr<PartReader>>()> open;
  // Tells of pieces that will be read, in that order. Null unless they may have to be fetched.
  std::function<void(const std::vector<Piece>&)> prefetch;
};

// The head's profiles over those trees that start in `range`, each as a span of its own.
Result<Part> head_part(CatalogReader& catalog, const TreeRow& trees, TimeRange range);

// One for each, in one round trip.
Result<std::vector<Part>> head_parts(CatalogReader& catalog, std::span<const TreeRow> trees, TimeRange range);

// In a part of the head, the id of a span's row.
inline int64_t head_id_of(const Span& span) { return static_cast<int64_t>(span.vectors.offset); }

}  // namespace ingle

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
};

// The head's profiles over those trees that start in `range`, each as a span of its own.
Result<Part> head_part(CatalogReader& catalog, const TreeRow& trees, TimeRange range);

}  // namespace ingle

#pragma once

#include "store/s3/fetcher.h"

namespace ingle::s3 {

// Reads through the cache. It must not outlive `fetcher`.
std::unique_ptr<ShelfReader> object_reader(Fetcher& fetcher, std::string object, Patience patience);

}  // namespace ingle::s3

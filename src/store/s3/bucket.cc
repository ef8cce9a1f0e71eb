#include "store/s3/bucket.h"

#include "store/s3/object_shelf.h"
#include "store/s3/shared_binaries.h"
#include "store/s3/sweeper.h"

namespace ingle::s3 {

Bucket::Bucket(std::shared_ptr<Objects> objects, const Options& options, Metrics* metrics)
    : objects_(std::move(objects)), sweeper_(std::make_unique<Sweeper>(*objects_, options.keep_unlisted, metrics)) {}

Bucket::~Bucket() = default;

Result<std::shared_ptr<Bucket>> Bucket::open(const Settings& settings, const Options& options,
                                             std::shared_ptr<sql::Database> database, Metrics* metrics) {
  INGLE_ASSIGN(std::shared_ptr<Objects> objects,
               Objects::open(settings, std::move(database), options.cache_folder, options.cache_bytes, metrics));
  return std::shared_ptr<Bucket>(new Bucket(std::move(objects), options, metrics));
}

std::unique_ptr<Shelf> Bucket::packs() { return object_shelf(objects_, kPacksFolder); }
std::unique_ptr<Shelf> Bucket::blobs() { return object_shelf(objects_, kBlobsFolder); }
std::unique_ptr<BinaryShelf> Bucket::binaries() { return shared_binaries(objects_); }

void Bucket::start_sweeping() { sweeper_->start(); }

Status Bucket::check() { return objects_->check(); }

void Bucket::stop() {
  sweeper_->stop();
  objects_->client().caller().hurry();
}

}  // namespace ingle::s3

#include "store/s3/object_shelf.h"

#include <fmt/core.h>

#include <algorithm>

#include "store/s3/object_reader.h"

namespace ingle::s3 {
namespace {

constexpr size_t kLongestName = 200;  // The names of the cache's files are a little longer.
constexpr Nanos kRenewAfter = 250 * kMillisecond;

// Parts grow, so that the 10,000 that S3 allows hold over 400 GiB.
uint64_t size_of_part(size_t parts_before) { return 8 * kMiB * (1 + parts_before / 1000); }

bool is_plain_name(std::string_view name) {
  const auto is_plain = [](char c) { return is_letter(c) || is_digit(c) || c == '.' || c == '-' || c == '_'; };
  return name.size() <= kLongestName && is_plain_key(name) && std::all_of(name.begin(), name.end(), is_plain);
}

// It holds one part in memory. What an unfinished one leaves in the bucket is for the sweeper.
class ObjectWriter : public ShelfWriter {
 public:
  ObjectWriter(Objects& objects, std::string object)
      : objects_(objects), object_(std::move(object)), key_(objects.key_of(object_)) {}
  ~ObjectWriter() override {
    if (!finished_) objects_.cache().drop_object(object_);
  }

  Status append(std::string_view bytes) override {
    while (!bytes.empty()) {
      if (part_.size() == size_of_part(tags_.size())) INGLE_TRY(send_part());
      const std::string_view taken = bytes.substr(0, size_of_part(tags_.size()) - part_.size());
      part_ += taken;
      bytes.remove_prefix(taken.size());
    }
    return {};
  }

  Status finish() override {
    if (upload_.empty()) {
      INGLE_TRY(keep_claim());
      INGLE_TRY(objects_.client().put(key_, part_));
      cache_part();
    } else {
      INGLE_TRY(send_part());
      INGLE_TRY(objects_.client().complete_upload(key_, upload_, tags_));
    }
    INGLE_TRY(keep_claim());
    finished_ = true;
    return {};
  }

 private:
  Status keep_claim() {
    if (steady_now() - claimed_ < kRenewAfter) return {};
    claimed_ = steady_now();
    return objects_.ledger().renew(object_, upload_);
  }

  Status send_part() {
    if (upload_.empty()) {
      INGLE_ASSIGN(upload_, objects_.client().begin_upload(key_));
      INGLE_TRY(objects_.ledger().renew(object_, upload_));
    }
    INGLE_TRY(keep_claim());
    INGLE_ASSIGN(std::string tag, objects_.client().put_part(key_, upload_, tags_.size() + 1, part_));
    tags_.push_back(std::move(tag));
    cache_part();
    return {};
  }

  // A full part is a whole number of blocks.
  void cache_part() {
    for (size_t at = 0; at < part_.size(); at += kBlockBytes)
      objects_.cache().put({object_, next_block_++}, std::string_view(part_).substr(at, kBlockBytes));
    part_.clear();
  }

  Objects& objects_;
  std::string object_;
  std::string key_;
  Nanos claimed_ = steady_now();
  std::string part_;
  std::string upload_;  // Empty until there is more than one part.
  std::vector<std::string> tags_;
  uint64_t next_block_ = 0;
  bool finished_ = false;
};

class ObjectShelf : public Shelf {
 public:
  // Each owns the same shelf with less patience.
  ObjectShelf(std::shared_ptr<Objects> objects, std::string_view folder, Patience patience, ObjectShelf* owner)
      : objects_(std::move(objects)), folder_(folder), patience_(patience), owner_(owner) {
    if (patience == Patience::kNone) return;
    const Patience less = patience == Patience::kFull ? Patience::kBrief : Patience::kNone;
    less_patient_ = std::make_unique<ObjectShelf>(objects_, folder, less, this);
  }

  Result<std::unique_ptr<ShelfReader>> open(const std::string& name) override {
    if (!is_plain_name(name)) return fail(Fault::kInternal, "no object can have that name");
    return object_reader(objects_->fetcher(), folder_ + name, patience_);
  }

  Result<std::unique_ptr<ShelfWriter>> create(const std::string& name) override {
    if (!is_plain_name(name))
      return fail(Fault::kInternal, fmt::format("no object can have the name {}", in_quotes(name)));
    INGLE_TRY(objects_->client().caller().check_reachable());
    INGLE_TRY(objects_->ledger().claim(folder_ + name));
    return std::make_unique<ObjectWriter>(*objects_, folder_ + name);
  }

  Result<std::vector<std::string>> list() override {
    INGLE_ASSIGN(const std::set<std::string> all, objects_->ledger().standing());
    std::vector<std::string> names;
    for (const std::string& object : all) {
      if (object.starts_with(folder_)) names.push_back(object.substr(folder_.size()));
    }
    return names;
  }

  // Another node may be reading them, so they are left to the sweeper.
  bool remove(const std::vector<std::string>& names) override {
    for (const std::string& name : names) objects_->cache().drop_object(folder_ + name);
    return true;
  }

  Status check_room() override { return {}; }

  std::string place_of(const std::string& name) const override { return objects_->place_of(folder_ + name); }

  bool is_remote() const override { return true; }

  Shelf& with_patience(Patience patience) override {
    if (patience == patience_) return *this;
    return (patience < patience_ ? less_patient_.get() : owner_)->with_patience(patience);
  }

  void prefetch(const std::string& name, const std::vector<ByteRange>& ranges) override {
    if (is_plain_name(name)) objects_->fetcher().prefetch(folder_ + name, ranges);
  }

 private:
  std::shared_ptr<Objects> objects_;
  std::string folder_;
  Patience patience_;
  ObjectShelf* owner_;
  std::unique_ptr<ObjectShelf> less_patient_;
};

}  // namespace

std::unique_ptr<Shelf> object_shelf(std::shared_ptr<Objects> objects, std::string_view folder) {
  return std::make_unique<ObjectShelf>(std::move(objects), folder, Patience::kFull, nullptr);
}

}  // namespace ingle::s3

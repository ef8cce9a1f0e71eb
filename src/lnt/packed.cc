#include "lnt/packed.h"

#include <fmt/core.h>

#include "base/block.h"
#include "base/hash.h"
#include "base/number_bytes.h"
#include "base/out_of_memory.h"
#include "lnt/records.h"

namespace ingle::lnt {
namespace {

constexpr std::string_view kMagic = "INGLNT01";
constexpr size_t kFieldBytes = 4;  // Enough for kMaxPackedBytes.
constexpr size_t kLinkBytes = 3 * kFieldBytes;
constexpr size_t kHeaderBytes = kMagic.size() + kFieldBytes + 2 * kLinkBytes + kFieldBytes;
constexpr size_t kFunctionsInBucket = 8;

uint32_t checksum(std::string_view bytes) { return static_cast<uint32_t>(fingerprint(bytes)); }

// Where a block is. Whatever leads to a block has its checksum, so a read that goes astray is noticed too.
struct Link {
  uint64_t offset = 0;
  uint64_t size = 0;
  uint64_t checksum = 0;
};

void append_link(std::string& out, const Link& link) {
  for (const uint64_t field : {link.offset, link.size, link.checksum}) append_fixed(out, field, kFieldBytes);
}

Link read_link(Cursor& in) {
  return {read_fixed(in, kFieldBytes), read_fixed(in, kFieldBytes), read_fixed(in, kFieldBytes)};
}

class Packer {
 public:
  explicit Packer(const Expanded::Source& source)
      : source_(source), buckets_(source.index().functions.size() / kFunctionsInBucket + 1) {}

  Result<std::string> pack() && {
    const Index& index = source_.index();
    out_.resize(kHeaderBytes + buckets_.size() * kLinkBytes);
    INGLE_TRY(add_functions());
    std::string front(kMagic);
    append_fixed(front, buckets_.size(), kFieldBytes);
    append_link(front, add_block(index_record(index, false)));
    append_link(front, add_block(index_record(index, true)));
    append_fixed(front, checksum(front), kFieldBytes);
    for (const std::string& bucket : buckets_) append_link(front, add_block(bucket));
    INGLE_TRY(check_size());
    out_.replace(0, front.size(), front);
    return std::move(out_);
  }

 private:
  Status add_functions() {
    const std::vector<Function>& functions = source_.index().functions;
    Allowance for_all(source_.options().max_repack_bytes);
    Rows rows;
    std::string record;
    for (size_t i = 0; i < functions.size(); ++i) {
      Allowance for_one(source_.options().max_model_bytes);
      const Status status = source_.read_rows(i, for_one, rows);
      if (!for_all.take(for_one.taken())) return for_all.refusal("the profile");
      status ? write_function_record(record, functions[i], rows) : write_failure_record(record, status.error());
      std::string& bucket = buckets_[fingerprint(functions[i].name) % buckets_.size()];
      append_sized_bytes(bucket, functions[i].name);
      append_link(bucket, add_block(record));
      INGLE_TRY(check_size());
    }
    return {};
  }

  Link add_block(std::string_view content) {
    const size_t offset = out_.size();
    append_block(out_, content);
    return {offset, out_.size() - offset, checksum(std::string_view(out_).substr(offset))};
  }

  Status check_size() const {
    if (out_.size() > kMaxPackedBytes) return past_limit("the profile", "its re-packed copy", kMaxPackedBytes);
    return {};
  }

  const Expanded::Source& source_;
  std::vector<std::string> buckets_;
  std::string out_;
};

Failure damaged(std::string_view what) {
  return fail(Fault::kInternal, fmt::format("{} of the re-packed profile is damaged", what));
}

struct Header {
  uint64_t buckets = 0;
  Link totals;
  Link index;
};

Result<Header> read_header(const ReadRange& read) {
  std::string bytes;
  INGLE_TRY(read(0, kHeaderBytes, bytes));
  Cursor in(bytes);
  if (in.bytes(kMagic.size()) != kMagic) return fail(Fault::kInternal, "the re-packed profile is of another version");
  const Header header{read_fixed(in, kFieldBytes), read_link(in), read_link(in)};
  const uint32_t expected = checksum(std::string_view(bytes).substr(0, kHeaderBytes - kFieldBytes));
  if (read_fixed(in, kFieldBytes) != expected || header.buckets == 0) return damaged("the header");
  return header;
}

Result<std::string> follow(const ReadRange& read, const Link& link, std::string_view what) {
  if (link.offset + link.size > kMaxPackedBytes) return damaged(what);
  std::string bytes;
  INGLE_TRY(read(link.offset, link.size, bytes));
  if (checksum(bytes) != link.checksum) return damaged(what);
  Cursor in(bytes);
  std::string buffer;
  const std::string_view content = read_block(in, buffer);
  if (in.failed()) return damaged(what);
  return content.data() == buffer.data() ? std::move(buffer) : std::string(content);
}

Result<Index> follow_to_index(const ReadRange& read, const Link& link) {
  INGLE_ASSIGN(const std::string record, follow(read, link, "the index"));
  std::optional<Index> index = read_index_record(record);
  if (!index) return damaged("the index");
  return std::move(*index);
}

Result<std::optional<Link>> look_up(const ReadRange& read, const Header& header, std::string_view name) {
  std::string bytes;
  INGLE_TRY(read(kHeaderBytes + fingerprint(name) % header.buckets * kLinkBytes, kLinkBytes, bytes));
  Cursor slot(bytes);
  INGLE_ASSIGN(const std::string bucket, follow(read, read_link(slot), "the directory"));
  for (Cursor in(bucket); !in.at_end();) {
    const bool is_wanted = in.sized_bytes() == name;
    const Link link = read_link(in);
    if (in.failed()) return damaged("the directory");
    if (is_wanted) return std::optional(link);
  }
  return std::optional<Link>();
}

}  // namespace

Result<std::string> repack(const Expanded& profile) {
  return catching_out_of_memory([&] { return Packer(profile.source()).pack(); });
}

ReadRange ranges_of(std::string_view packed) {
  return [packed](uint64_t offset, uint64_t size, std::string& bytes) -> Status {
    Cursor in(packed);
    in.bytes(offset);
    bytes = in.bytes(size);
    if (in.failed()) return fail(Fault::kInternal, "the re-packed profile is cut off");
    return {};
  };
}

Result<std::optional<Document>> read_packed_function(const ReadRange& read, std::string_view name) {
  return catching_out_of_memory([&]() -> Result<std::optional<Document>> {
    INGLE_ASSIGN(const Header header, read_header(read));
    INGLE_ASSIGN(const std::optional<Link> link, look_up(read, header, name));
    if (!link) return std::optional<Document>();
    INGLE_ASSIGN(const std::string record, follow(read, *link, "a function"));
    auto outcome = read_function_record(record);
    if (!outcome) return damaged("a function");
    INGLE_ASSIGN(FunctionWithCode found, std::move(*outcome));
    Document document;
    INGLE_ASSIGN(document.index, follow_to_index(read, header.totals));
    document.index.functions.assign(1, found.function);
    document.code.push_back(std::move(found.code));
    return std::optional(std::move(document));
  });
}

Result<Index> read_packed_index(const ReadRange& read) {
  return catching_out_of_memory([&]() -> Result<Index> {
    INGLE_ASSIGN(const Header header, read_header(read));
    return follow_to_index(read, header.index);
  });
}

}  // namespace ingle::lnt

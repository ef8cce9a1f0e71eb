#include "store/pack.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/limits.h"
#include "store/checksum.h"
#include "store/remote_reads.h"

namespace ingle {
namespace {

constexpr std::string_view kMagic = "ingle pack 1\n";
constexpr size_t kTrailerBytes = 8;  // The size of the index.

Result<std::string_view> read_checked(ShelfReader& file, Piece piece, std::string& buffer) {
  INGLE_TRY(file.read(piece.offset, piece.size, buffer));
  const std::optional<std::string_view> checked = without_checksum(buffer);
  if (!checked)
    return fail(Fault::kInternal,
                fmt::format("the checksum of the {} bytes at byte {} is wrong", piece.size, piece.offset));
  return *checked;
}

Result<std::string_view> read_piece(ShelfReader& file, Piece piece, std::string& buffer) {
  return read_afresh_if_damaged(file, [&] { return read_checked(file, piece, buffer); });
}

// Where a pack is likely to have its index, and before that its largest roll-ups.
ByteRange tail_of(const PackRow& pack) {
  const uint64_t size = std::min(pack.bytes, std::clamp(pack.bytes / 32, kMiB / 32, 4 * kMiB));
  return {pack.bytes - size, size};
}

Result<Index> read_index(ShelfReader& file, const PackRow& pack, bool check_start) {
  std::string buffer(kMagic);
  if (check_start) INGLE_TRY(file.read(0, kMagic.size(), buffer));
  if (buffer != kMagic || pack.bytes < kTrailerBytes) return fail(Fault::kInternal, "it does not start as a pack does");
  const uint64_t end = pack.bytes - kTrailerBytes;
  INGLE_TRY(file.read(end, kTrailerBytes, buffer));
  Cursor trailer(buffer);
  const uint64_t size = read_fixed(trailer);
  if (size > end) return damaged("its end");
  INGLE_ASSIGN(const std::string_view bytes, read_checked(file, {end - size, size}, buffer));
  return decode_index(bytes);
}

class PackReader : public PartReader {
 public:
  PackReader(std::unique_ptr<ShelfReader> file, std::shared_ptr<const Index> index)
      : file_(std::move(file)), index_(std::move(index)) {}

  Result<std::span<const ProfileRow>> profiles(uint32_t span, bool with_vectors) override {
    INGLE_ASSIGN(const std::string_view listing, read_piece(*file_, index_->spans[span].listing, listing_));
    std::string_view vector_bytes;
    if (with_vectors) {
      INGLE_ASSIGN(vector_bytes, read_piece(*file_, index_->spans[span].vectors, vectors_));
    }
    Cursor in(listing);
    Cursor vectors(vector_bytes);
    Nanos start = index_->digests[span].first_start;
    rows_.resize(index_->digests[span].profiles);
    for (ProfileRow& row : rows_) {
      row.timing = {start += read_nanos(in), read_nanos(in), read_nanos(in)};
      row.body_hash = read_fixed(in);
      row.requests = in.varint_below(2) == 1 ? std::optional(in.signed_varint()) : std::nullopt;
      row.totals = in.sized_bytes();
      row.vector = with_vectors ? vectors.sized_bytes() : std::string_view();
    }
    if (in.failed() || !in.at_end() || vectors.failed() || !vectors.at_end()) return damaged("a list of profiles");
    return std::span<const ProfileRow>(rows_);
  }

  Result<std::string_view> rollup(const Rollup& rollup) override { return read_piece(*file_, rollup.vector, vectors_); }

 private:
  std::unique_ptr<ShelfReader> file_;
  std::shared_ptr<const Index> index_;
  std::string listing_;
  std::string vectors_;
  std::vector<ProfileRow> rows_;
};

}  // namespace

Result<Index> read_pack_index(Shelf& shelf, const PackRow& pack) {
  INGLE_ASSIGN(const std::unique_ptr<ShelfReader> file, shelf.open(pack.name));
  shelf.prefetch(pack.name, {tail_of(pack)});
  // The start tells nothing that the index's checksum does not, and so is not worth a request.
  return read_afresh_if_damaged(*file, [&] { return read_index(*file, pack, !shelf.is_remote()); });
}

Result<std::unique_ptr<PartReader>> open_pack(Shelf& shelf, const PackRow& pack, std::shared_ptr<const Index> index) {
  INGLE_ASSIGN(std::unique_ptr<ShelfReader> file, shelf.open(pack.name));
  return std::make_unique<PackReader>(std::move(file), std::move(index));
}

Result<PackFile> PackFile::create(Shelf& shelf, const std::string& name) {
  INGLE_ASSIGN(std::unique_ptr<ShelfWriter> file, shelf.create(name));
  INGLE_TRY(file->append(kMagic));
  PackFile pack(std::move(file));
  pack.size_ = kMagic.size();
  return pack;
}

Result<Span> PackFile::add_span(uint32_t series, std::span<const ProfileRow> profiles) {
  std::string listing;
  std::string vectors;
  Nanos last = profiles.front().timing.start;
  for (const ProfileRow& row : profiles) {
    append_nanos(listing, row.timing.start - std::exchange(last, row.timing.start));
    append_nanos(listing, row.timing.duration);
    append_nanos(listing, row.timing.interval);
    append_fixed(listing, row.body_hash);
    append_varint(listing, row.requests ? 1 : 0);
    if (row.requests) append_varint(listing, zigzag(*row.requests));
    append_sized_bytes(listing, row.totals);
    append_sized_bytes(vectors, row.vector);
  }
  Span span{series};
  INGLE_ASSIGN(span.listing, add_piece(std::move(listing)));
  INGLE_ASSIGN(span.vectors, add_piece(std::move(vectors)));
  return span;
}

Result<Piece> PackFile::add_piece(std::string bytes) {
  append_checksum(bytes);
  INGLE_TRY(file_->append(bytes));
  return Piece{std::exchange(size_, size_ + bytes.size()), bytes.size()};
}

Result<uint64_t> PackFile::finish(const Index& index) {
  INGLE_ASSIGN(const Piece piece, add_piece(encode_index(index)));
  std::string trailer;
  append_fixed(trailer, piece.size);
  INGLE_TRY(file_->append(trailer));
  INGLE_TRY(file_->finish());
  return size_ + trailer.size();
}

}  // namespace ingle

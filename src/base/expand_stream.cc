#include "base/expand_stream.h"

#include <fmt/core.h>
#include <isa-l/igzip_lib.h>
#include <lz4.h>
#include <lz4frame.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <new>
#include <utility>

#include "base/expand_errors.h"
#include "base/gzip.h"

namespace ingle {
namespace {

enum class Packing { kNone, kGzip, kZstd, kLz4, kLegacyLz4, kSkippable };

constexpr size_t kWordBytes = 4;

// Little-endian, and 0 if `bytes` is too short.
uint32_t first_word(std::string_view bytes) {
  if (bytes.size() < kWordBytes) return 0;
  uint32_t word = 0;
  for (size_t i = kWordBytes; i-- > 0;) word = word << 8 | static_cast<uint8_t>(bytes[i]);
  return word;
}

Packing packing_of(std::string_view start) {
  if (is_gzip(start)) return Packing::kGzip;
  const uint32_t magic = first_word(start);
  if (magic == ZSTD_MAGICNUMBER) return Packing::kZstd;
  if (magic == 0x184D2204) return Packing::kLz4;
  if (magic == 0x184C2102) return Packing::kLegacyLz4;
  // zstd and LZ4 share these frames, which hold what is no part of the content.
  return (magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START ? Packing::kSkippable : Packing::kNone;
}

// Expands frames of one kind, one after another.
class Codec {
 public:
  struct Step {
    size_t written = 0;
    bool frame_ended = false;
  };

  explicit Codec(std::string_view name) : name_(name) {}
  Codec(const Codec&) = delete;
  Codec& operator=(const Codec&) = delete;
  virtual ~Codec() = default;

  // Makes what progress it can. The window of `in` is empty only at its end.
  virtual Result<Step> step(ByteStream& in, std::span<char> room) = 0;

  std::string_view name() const { return name_; }

  Failure cut_off(const ByteStream& in) const {
    return broken_at(in.position() + in.window().size(), fmt::format("the {} data is cut off", name_));
  }

 protected:
  Failure damaged(const ByteStream& in, std::string_view cause) const {
    return broken_at(in.position(), fmt::format("the {} data is damaged: {}", name_, cause));
  }

 private:
  std::string_view name_;
};

class GzipMembers : public Codec {
 public:
  GzipMembers() : Codec("gzip") { isal_inflate_init(&state_); }

  Result<Step> step(ByteStream& in, std::span<char> room) override {
    if (!in_member_) {
      INGLE_TRY(in.fill(kHeaderBytes));
      isal_inflate_reset(&state_);
      state_.crc_flag = ISAL_GZIP;
    }
    const auto offered = static_cast<uint32_t>(std::min(in.window().size(), kMaxStep));
    const auto space = static_cast<uint32_t>(std::min(room.size(), kMaxStep));
    state_.next_in = reinterpret_cast<uint8_t*>(const_cast<char*>(in.window().data()));
    state_.avail_in = offered;
    state_.next_out = reinterpret_cast<uint8_t*>(room.data());
    state_.avail_out = space;
    const int code = isal_inflate(&state_);
    in.consume(offered - state_.avail_in);
    if (code != ISAL_DECOMP_OK) return damaged(in, inflate_error(code));
    in_member_ = state_.block_state != ISAL_BLOCK_FINISH;
    return Step{space - state_.avail_out, !in_member_};
  }

 private:
  static constexpr size_t kMaxStep = size_t{1} << 30;
  // ISA-L forgets a header's flags between calls, so it gets the header in one piece.
  static constexpr size_t kHeaderBytes = size_t{8} << 10;

  inflate_state state_ = {};
  bool in_member_ = false;
};

class ZstdFrames : public Codec {
 public:
  explicit ZstdFrames(bool long_windows) : Codec("zstd"), context_(ZSTD_createDCtx()) {
    if (context_ == nullptr) throw std::bad_alloc();
    if (long_windows) {
      ZSTD_DCtx_setParameter(context_, ZSTD_d_windowLogMax, ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
    }
  }
  ~ZstdFrames() override {
    ZSTD_freeDCtx(context_);
    count_change(-counted_);
  }

  Result<Step> step(ByteStream& in, std::span<char> room) override {
    ZSTD_inBuffer from{in.window().data(), in.window().size(), 0};
    ZSTD_outBuffer to{room.data(), room.size(), 0};
    const size_t code = ZSTD_decompressStream(context_, &to, &from);
    in.consume(from.pos);
    const auto held = static_cast<int64_t>(ZSTD_sizeof_DCtx(context_));  // A frame may ask for a window of 128 MiB.
    count_change(held - std::exchange(counted_, held));
    if (ZSTD_getErrorCode(code) == ZSTD_error_frameParameter_windowTooLarge) {
      return fail(Fault::kTooLarge, "the zstd data needs too much memory to expand; compress it without --long");
    }
    if (ZSTD_isError(code) != 0) return damaged(in, ZSTD_getErrorName(code));
    return Step{to.pos, code == 0};
  }

 private:
  ZSTD_DCtx* context_;
  int64_t counted_ = 0;
};

class Lz4Frames : public Codec {
 public:
  Lz4Frames() : Codec("LZ4") {
    if (LZ4F_isError(LZ4F_createDecompressionContext(&context_, LZ4F_VERSION)) != 0) throw std::bad_alloc();
  }
  ~Lz4Frames() override { LZ4F_freeDecompressionContext(context_); }

  Result<Step> step(ByteStream& in, std::span<char> room) override {
    size_t read = in.window().size();
    size_t written = room.size();
    const size_t code = LZ4F_decompress(context_, room.data(), &written, in.window().data(), &read, nullptr);
    if (LZ4F_isError(code) != 0) return damaged(in, LZ4F_getErrorName(code));
    in.consume(read);
    return Step{written, code == 0};
  }

 private:
  LZ4F_dctx* context_ = nullptr;
};

// What `lz4 -l` writes: blocks, each after its size, up to the end of the file or the next frame.
class LegacyLz4Frames : public Codec {
 public:
  LegacyLz4Frames() : Codec("LZ4") {}

  Result<Step> step(ByteStream& in, std::span<char> room) override {
    if (!std::exchange(in_frame_, true)) in.consume(kWordBytes);
    if (unread_.empty()) {
      INGLE_TRY(in.fill(kWordBytes));
      in_frame_ = !in.window().empty() && first_word(in.window()) <= LZ4_COMPRESSBOUND(kBlockBytes);
      if (!in_frame_) return Step{0, true};
      INGLE_TRY(read_block(in));
    }
    const size_t size = unread_.copy(room.data(), room.size());
    unread_.remove_prefix(size);
    return Step{size, false};
  }

 private:
  static constexpr int kBlockBytes = 8 << 20;

  Status read_block(ByteStream& in) {
    const uint32_t size = first_word(in.window());
    INGLE_TRY(in.fill(kWordBytes + size));
    if (in.window().size() < kWordBytes + size) return cut_off(in);
    const int got =
        LZ4_decompress_safe(in.window().data() + kWordBytes, block_.get(), static_cast<int>(size), kBlockBytes);
    if (got < 0) return damaged(in, "a compressed block is not valid");
    in.consume(kWordBytes + size);
    unread_ = {block_.get(), static_cast<size_t>(got)};
    return {};
  }

  std::unique_ptr<char[]> block_ = std::make_unique_for_overwrite<char[]>(kBlockBytes);
  std::string_view unread_;
  bool in_frame_ = false;
};

class ExpandStream : public ByteStream {
 public:
  ExpandStream(ByteStream& packed, bool long_windows) : in_(packed), long_windows_(long_windows) {}

 private:
  Result<size_t> produce(std::span<char> room) override {
    for (;;) {
      INGLE_TRY(in_.fill(kWordBytes));
      if (!in_frame_) {
        if (in_.window().empty()) return 0;
        INGLE_TRY(start_frame());
        continue;
      }
      const bool starved = in_.window().empty();
      INGLE_ASSIGN(const Codec::Step step, codec_->step(in_, room));
      in_frame_ = !step.frame_ended;
      if (step.written != 0) return step.written;
      if (starved && in_frame_) return codec_->cut_off(in_);
    }
  }

  Status start_frame() {
    const Packing packing = packing_of(in_.window());
    if (packing == Packing::kSkippable) return skip_frame();
    if (packing == Packing::kNone) {
      return broken_at(in_.position(), fmt::format("the {} data is followed by something else",
                                                   codec_ ? codec_->name() : "compressed"));
    }
    if (packing != packing_) codec_ = codec_for(packing);
    packing_ = packing;
    in_frame_ = true;
    return {};
  }

  Status skip_frame() {
    INGLE_TRY(in_.fill(2 * kWordBytes));
    uint64_t left = 2 * kWordBytes + first_word(in_.window().substr(kWordBytes));
    while (left != 0) {
      INGLE_TRY(in_.fill(1));
      if (in_.window().empty()) return broken_at(in_.position(), "the compressed data is cut off");
      const size_t size = std::min<uint64_t>(left, in_.window().size());
      in_.consume(size);
      left -= size;
    }
    return {};
  }

  std::unique_ptr<Codec> codec_for(Packing packing) const {
    if (packing == Packing::kGzip) return std::make_unique<GzipMembers>();
    if (packing == Packing::kZstd) return std::make_unique<ZstdFrames>(long_windows_);
    if (packing == Packing::kLz4) return std::make_unique<Lz4Frames>();
    return std::make_unique<LegacyLz4Frames>();
  }

  ByteStream& in_;
  bool long_windows_;
  Packing packing_ = Packing::kNone;
  std::unique_ptr<Codec> codec_;
  bool in_frame_ = false;
};

}  // namespace

bool is_compressed(std::string_view start) { return packing_of(start) != Packing::kNone; }

std::unique_ptr<ByteStream> expand_stream(ByteStream& packed, bool long_windows) {
  return std::make_unique<ExpandStream>(packed, long_windows);
}

}  // namespace ingle

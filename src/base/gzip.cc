// libdeflate does the work, because it is the fastest on whole buffers. It cannot say how much room it needs or where
// it failed, so when it does fail, ISA-L streams through the input to find out.
#include "base/gzip.h"

#include <fmt/core.h>
#include <isa-l/igzip_lib.h>

#include <algorithm>

#include "base/expand_errors.h"
#include "base/gzip_codec.h"
#include "base/limits.h"

namespace ingle {
namespace {

Failure too_large(uint64_t max_bytes) { return over_limit("the profile", max_bytes, "max_profile_bytes"); }

// Expands an input without keeping the result, so that a bomb is refused before it takes any memory.
class Survey {
 public:
  Survey(std::string_view input, uint64_t max_bytes) : input_(input), max_bytes_(max_bytes) {}

  Result<uint64_t> expanded_size() {
    while (read_ < input_.size()) {
      if (!is_gzip(input_.substr(read_))) return broken_at(read_, "the gzip data is followed by something else");
      INGLE_TRY(read_member());
    }
    return written_;
  }

 private:
  Status read_member() {
    isal_inflate_init(&state_);
    state_.crc_flag = ISAL_GZIP;
    while (state_.block_state != ISAL_BLOCK_FINISH) {
      const int code = inflate_some();
      if (code != ISAL_DECOMP_OK) {
        return broken_at(position(), fmt::format("the gzip data is damaged: {}", inflate_error(code)));
      }
      if (written_ > max_bytes_) return too_large(max_bytes_);
      const bool starved = read_ == input_.size() && state_.avail_out != 0;
      if (starved && state_.block_state != ISAL_BLOCK_FINISH) return broken_at(read_, "the gzip data is cut off");
    }
    return {};
  }

  int inflate_some() {
    const auto offered = static_cast<uint32_t>(std::min<size_t>(input_.size() - read_, UINT32_MAX));
    state_.next_in = reinterpret_cast<uint8_t*>(const_cast<char*>(input_.data() + read_));
    state_.avail_in = offered;
    state_.next_out = discarded_;
    state_.avail_out = sizeof discarded_;
    const int code = isal_inflate(&state_);
    read_ += offered - state_.avail_in;
    written_ += sizeof discarded_ - state_.avail_out;
    return code;
  }

  // Less the bytes that the decoder has taken but not yet used.
  size_t position() const { return read_ - std::min<size_t>(read_, std::max(state_.read_in_length, 0) / 8); }

  std::string_view input_;
  uint64_t max_bytes_;
  size_t read_ = 0;
  uint64_t written_ = 0;
  inflate_state state_ = {};
  uint8_t discarded_[256 << 10] = {};
};

}  // namespace

Failure broken_at(uint64_t position, std::string_view cause) {
  return fail(Fault::kBadInput, fmt::format("at byte {}: {}", position, cause));
}

std::string_view inflate_error(int code) {
  if (code == ISAL_INCORRECT_CHECKSUM) return "its checksum or length does not match";
  if (code == ISAL_INVALID_WRAPPER || code == ISAL_UNSUPPORTED_METHOD) return "its header is not valid";
  return "a compressed block is not valid";
}

bool is_gzip(std::string_view bytes) { return bytes.starts_with(kGzipMagic); }

struct Gzip::State : GzipCodec {};

Gzip::Gzip() : state_(std::make_unique<State>()) {}
Gzip::~Gzip() = default;

Result<std::string_view> Gzip::expand(std::string_view input, uint64_t max_bytes) {
  if (!is_gzip(input)) return input.size() <= max_bytes ? Result<std::string_view>(input) : too_large(max_bytes);
  GzipCodec::Expansion result = state_->expand(input, likely_expanded_size(input, max_bytes), max_bytes);
  if (result.end == GzipCodec::Expansion::kDone) return result.bytes;

  INGLE_ASSIGN(const uint64_t size, std::make_unique<Survey>(input, max_bytes)->expanded_size());
  result = state_->expand(input, size, max_bytes);
  if (result.end == GzipCodec::Expansion::kDone) return result.bytes;
  return broken_at(result.member, "the gzip member that starts here is damaged");
}

// A delta may be of any size up to that of the expanded profile.
std::string_view Gzip::compress(std::string_view input) { return state_->compress(input, state_->room_to_expand()); }

}  // namespace ingle

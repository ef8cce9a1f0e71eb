// A list of integers in few bits, for lists whose magnitudes drift, such as the gaps between node ids. Each block of 32
// takes the exponential Golomb code that suits it. The codes' two halves lie apart, so that decoding has no branches.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/cursor.h"

namespace ingle {

inline constexpr uint64_t kPackedLimit = uint64_t{1} << 55;

// Each number must be below kPackedLimit. Their count is not written.
void append_packed(std::string& out, std::span<const uint64_t> numbers);

// Replaces `numbers` by `count` of them. Damage fails the cursor.
void read_packed(Cursor& in, size_t count, std::vector<uint64_t>& numbers);

}  // namespace ingle

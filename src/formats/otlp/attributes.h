// OpenTelemetry's attributes as labels. All views must lie in the dictionary's message.
#pragma once

#include <string>
#include <string_view>

#include "base/result.h"
#include "formats/otlp/dictionary.h"
#include "profile/profile.h"
#include "profile/series.h"

namespace ingle::otlp {

// Of lists and maps within each other.
inline constexpr int kDeepestValue = 16;

// These two take an AnyValue. One of another type is empty, or false.
std::string_view string_in(std::string_view value, const Dictionary& dictionary);
bool is_true(std::string_view value);

// An integer becomes a number, and all else text: a list as "a,b", a map as "k=a,l=b", and bytes in hex.
Result<SampleLabel> label_of(const Attribute& attribute, const Dictionary& dictionary);

// Adds the KeyValues in one field of a message to `out`, all as text. Returns the bytes of text that it has read, and
// stops early once that is more than `most_bytes`.
Result<uint64_t> add_key_values(std::string_view message, uint8_t field, const Dictionary& dictionary,
                                uint64_t most_bytes, Labels& out);

// False for what says nothing of the work, or may hold secrets.
bool is_kept(std::string_view key);

}  // namespace ingle::otlp

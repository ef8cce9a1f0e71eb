// What the fuzzers share.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <string>
#include <string_view>

#include "base/result.h"

namespace ingle::fuzz {

inline std::string_view as_text(const uint8_t* data, size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

// Ends the run on a failure, upon which libFuzzer saves the input.
template <class T>
void require(const Result<T>& result) {
  if (result) return;
  std::fprintf(stderr, "finding: %s\n", result.error().message.c_str());
  std::abort();
}

// Replaces libFuzzer's input by `mutated` if that fits, and returns the input's size.
inline size_t hand_back(std::string_view mutated, uint8_t* data, size_t size, size_t max_size) {
  return mutated.size() <= max_size ? mutated.copy(reinterpret_cast<char*>(data), max_size) : size;
}

class Mutator {
 public:
  explicit Mutator(unsigned seed) : random_(seed) {}

  size_t below(size_t limit) { return random_() % limit; }
  bool one_in(size_t n) { return below(n) == 0; }

  // One of libFuzzer's own changes, which know nothing of the format.
  static std::string change_bytes(std::string bytes);

  // Mostly changes one field at some depth and corrects the lengths around it, so that the result gets past the wire
  // format. All other bytes stay as they are, however oddly encoded.
  std::string change_message(std::string_view message);

  // Gives one number an extreme value, or drops, repeats or moves one line or one item of a list.
  std::string change_text(std::string_view text);

 private:
  std::string change_digits(std::string_view text);
  std::string change_field(std::string_view field);
  std::string change_list(std::string_view packed);
  std::string change_number(uint64_t number);

  std::mt19937 random_;
};

}  // namespace ingle::fuzz

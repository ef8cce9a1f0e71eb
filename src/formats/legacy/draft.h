#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/limits.h"
#include "formats/legacy/address_book.h"
#include "profile/profile_builder.h"

namespace ingle::legacy {

struct Record {
  std::vector<Frame> stack;    // The leaf comes first. A frame with no name has only its address.
  std::vector<Number> values;  // One for each sample type.
  LabelSet labels;
};

// A profile whose addresses have no meaning yet, since the memory map and the symbols come after the stacks.
class Draft {
 public:
  // Whether a frame belongs to the profiler. Both names may be empty.
  using FrameTest = bool (*)(std::string_view function, std::string_view library);

  explicit Draft(const Limits& limits) : limits_(limits) {}

  SampleBuilder& samples() { return builder_.samples(); }
  AddressBook& book() { return book_; }
  StringId intern(std::string_view text) { return builder_.tree().intern(text); }
  void add_type(const std::string& name, const std::string& unit);

  // Closes the open record, and opens an empty one, to which later lines may add.
  Record& open_record();
  // Null if none is open.
  Record* record() { return is_open_ ? &record_ : nullptr; }
  void close_record();

  // Stacks lose the frames at their leaf end that pass `test`, unless no other is left.
  void drop_leaves(FrameTest test) { is_dropped_ = test; }

  Status check_limits() const;

  Result<Profile> finish() &&;

 private:
  Result<Profile> with_places(const Profile& bare) const;

  const Limits& limits_;
  ProfileBuilder builder_;
  AddressBook book_;
  Record record_;
  bool is_open_ = false;
  bool has_names_ = false;
  bool has_bare_addresses_ = false;
  uint64_t frames_ = 0;
  FrameTest is_dropped_ = nullptr;
};

// Without its fraction, as pprof has it. It stays a double only if 64 bits cannot hold it.
Number truncated(double value);

Number product(int64_t a, int64_t b);

}  // namespace ingle::legacy

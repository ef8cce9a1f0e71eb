// What the families of text share: rows such as "2 @ 0x4a1 0x4b2", Go's comments below them, and heap sampling.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "formats/legacy/draft.h"
#include "formats/line_scanner.h"

namespace ingle::legacy {

// Whether the numbers of a stack are return addresses, which are moved back into the call, or Java's ids.
enum class Numbers { kReturnAddresses, kIds };

// "@ 0x4a1 0x4b2", up to the end of the line.
std::optional<std::vector<Frame>> take_stack(LineScanner& line, Numbers numbers);

// Go's {"key":"value", "other":"value"}.
std::optional<LabelSet> take_go_labels(LineScanner& line);

// Sets the file and line from "path:12". False if `text` is not like that.
bool set_place(Frame& frame, std::string_view text, Draft& draft);

// Opens a record for each row. If Go's comments follow, their frames replace the row's addresses.
class Rows {
 public:
  explicit Rows(Draft& draft) : draft_(draft) {}

  // `rest` is what follows the row's values. Null if it is no stack.
  Record* open(LineScanner rest, Numbers numbers = Numbers::kReturnAddresses);

  // For a line that is no row. False unless it is a comment.
  bool read_other(std::string_view line);

 private:
  bool read_frame(uint64_t address, std::string_view text, Record& record);

  Draft& draft_;
  bool named_ = false;
  uint64_t entry_ = 0;  // The start of the machine code around the frame that was read last.
};

struct Allocations {
  int64_t objects = 0;
  int64_t bytes = 0;

  // How many allocations each of these stands for, if one was sampled every `rate` bytes on average.
  double scale(int64_t rate) const;
};

struct HeapCounts {
  Allocations in_use;
  Allocations ever;
};

// "1: 480 [3: 1440]"
std::optional<HeapCounts> take_heap_counts(LineScanner& line);

// Warns if the rows hold less than the first line says.
void check_total(double found, int64_t stated, std::string_view what, Draft& draft);

}  // namespace ingle::legacy

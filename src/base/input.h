#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "base/limits.h"
#include "base/result.h"

namespace ingle {

// The content of one file, as a reader of a format sees it. Use either whole() or next_lines(), and only once through.
//
// Gzip, zstd and LZ4 are expanded. Text comes as UTF-8 with no byte-order mark, and if its lines end in a bare carriage
// return they end in a line feed here. Binary formats are left as they are.
class Input {
 public:
  // Told how many bytes of the file have been read, and its size, which is 0 for a pipe. It is called on the reading
  // thread after each read, which is about 100 KiB.
  using Progress = std::function<void(uint64_t read_bytes, uint64_t file_bytes)>;

  // `bytes` must outlive the result. Plain ones are not copied. However it is read, content of more than
  // max_profile_bytes is a kTooLarge failure.
  static Result<Input> of_bytes(std::string_view bytes, const Limits& limits);

  // "-" is standard input. Only a kUnavailable failure names the path.
  static Result<Input> of_file(const std::string& path, const Limits& limits, Progress progress = {});

  Input(Input&& other) noexcept;
  Input& operator=(Input&& other) noexcept;
  ~Input();

  // Its first 64 KiB and, of text, its first line at least; or all of it. It lasts until the content is read.
  std::string_view start() const;

  // All of it, up to max_profile_bytes, followed in memory by nothing in particular. It lasts as long as the Input.
  Result<std::string_view> whole();

  // As whole(), and followed by 64 bytes that may be read, as simdjson wants. Only plain of_bytes() needs a copy.
  Result<std::string_view> padded_whole();

  // The next run of whole lines, or nothing at the end. It lasts until the next call. A line of more than
  // max_line_bytes is a kTooLarge failure.
  Result<std::string_view> next_lines();

 private:
  class Layers;
  explicit Input(std::unique_ptr<Layers> layers);

  std::unique_ptr<Layers> layers_;
};

}  // namespace ingle

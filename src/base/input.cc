#include "base/input.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <optional>
#include <vector>

#include "base/byte_stream.h"
#include "base/expand_stream.h"
#include "base/files.h"
#include "base/gzip.h"
#include "base/gzip_codec.h"
#include "base/text_stream.h"

namespace ingle {
namespace {

constexpr size_t kStartBytes = size_t{64} << 10;
// Small enough that lines are still in the processor's cache when they are parsed.
constexpr size_t kRunBytes = size_t{128} << 10;
constexpr int kMaxCompressions = 4;
// Gzip is quickest to expand in one piece. Files up to these sizes, before and after, are.
constexpr uint64_t kMaxPackedAtOnce = 8 * kMiB;
constexpr uint64_t kMaxExpandedAtOnce = 32 * kMiB;
// An upload that expands past this is measured before it is kept, so that a bomb takes no more memory.
constexpr uint64_t kMaxUnmeasuredBytes = 16 * kMiB;
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

class FileStream : public ByteStream {
 public:
  FileStream(Descriptor file, std::string name, Input::Progress progress)
      : file_(std::move(file)), name_(std::move(name)), progress_(std::move(progress)) {
    struct stat info {};
    if (fstat(file_.get(), &info) == 0 && S_ISREG(info.st_mode)) size_ = info.st_size;
  }

  uint64_t known_size() const override { return size_; }

 private:
  Result<size_t> produce(std::span<char> room) override {
    ssize_t got = 0;
    while ((got = read(file_.get(), room.data(), room.size())) < 0) {
      if (errno != EINTR) return system_failure("read " + name_);
    }
    read_ += got;
    if (progress_) progress_(read_, size_);
    return static_cast<size_t>(got);
  }

  Descriptor file_;
  std::string name_;
  Input::Progress progress_;
  uint64_t size_ = 0;
  uint64_t read_ = 0;
};

// Gzip that is expanded in one piece.
class WholeGzip : public ByteStream {
 public:
  Status expand(std::string_view packed, uint64_t max_bytes) {
    INGLE_ASSIGN(const std::string_view bytes, gzip_.expand(packed, max_bytes));
    end_with(bytes);
    return {};
  }

  bool padded() const override { return true; }

 private:
  Gzip gzip_;
};

}  // namespace

// A stack of streams, each of which reads the one below. The top one is the content.
class Input::Layers {
 public:
  // `bytes` is what `source` holds, if it is in memory.
  static Result<std::unique_ptr<Layers>> open(std::unique_ptr<ByteStream> source, const Limits& limits,
                                              std::optional<std::string_view> bytes) {
    auto layers = std::make_unique<Layers>(limits, bytes);
    INGLE_TRY(layers->push(std::move(source)));
    INGLE_TRY(layers->expand());
    INGLE_TRY(layers->decode_text());
    return layers;
  }

  Layers(const Limits& limits, std::optional<std::string_view> bytes) : limits_(limits), bytes_(bytes) {}

  ByteStream& top() const { return *streams_.back(); }

  Result<std::string_view> whole() {
    INGLE_TRY(top().limit_to(limits_.max_profile_bytes));
    INGLE_TRY(top().fill(top().known_size() + 1));
    bool measured = !bytes_;
    while (!top().ended()) {
      const size_t size = top().window().size();
      if (size > kMaxUnmeasuredBytes && !std::exchange(measured, true)) INGLE_TRY(measure());
      INGLE_TRY(top().fill(size + 1 + std::min<uint64_t>(size / 2, limits_.max_profile_bytes - size)));
    }
    return top().window();
  }

  Result<std::string_view> padded_whole() {
    INGLE_ASSIGN(const std::string_view bytes, whole());
    if (top().padded()) return bytes;
    copy_.reserve(bytes.size() + kPaddingBytes);
    copy_.assign(bytes).append(kPaddingBytes, '\0');
    return std::string_view(copy_.data(), bytes.size());
  }

  Result<std::string_view> next_lines() {
    const uint64_t longest = std::min<uint64_t>(limits_.max_line_bytes, SIZE_MAX / 4) + 1;
    // No run is longer than a line may be, so one that holds a line end needs no further check.
    for (size_t size = std::min(kRunBytes, longest);; size = std::min(2 * size, longest)) {
      INGLE_TRY(top().fill(size));
      std::string_view run = top().window().substr(0, size);
      if (run.size() == size) run = run.substr(0, run.rfind('\n') + 1);
      if (!run.empty() || top().window().empty()) {
        top().consume(run.size());
        return run;
      }
      if (size == longest) return over_limit("the line", limits_.max_line_bytes, "max_line_bytes");
    }
  }

 private:
  Status push(std::unique_ptr<ByteStream> stream) {
    streams_.push_back(std::move(stream));
    if (bytes_) INGLE_TRY(top().limit_to(limits_.max_profile_bytes));
    return top().fill(kStartBytes + kByteOrderMark.size());
  }

  Status expand() {
    for (int depth = 0; is_compressed(top().window()); ++depth) {
      if (depth == kMaxCompressions) {
        return fail(Fault::kBadInput, fmt::format("this is compressed more than {} times over", kMaxCompressions));
      }
      INGLE_ASSIGN(std::unique_ptr<ByteStream> stream, gzip_in_one_piece());
      INGLE_TRY(push(stream ? std::move(stream) : expand_stream(top(), !bytes_)));
    }
    return {};
  }

  // Nothing if it is to be streamed.
  Result<std::unique_ptr<ByteStream>> gzip_in_one_piece() const {
    if (!is_gzip(top().window())) return nullptr;
    if (top().known_size() <= kMaxPackedAtOnce) INGLE_TRY(top().fill(top().known_size() + 1));
    const uint64_t max_bytes = bytes_ ? limits_.max_profile_bytes : kMaxExpandedAtOnce;
    if (!top().ended() || (!bytes_ && likely_expanded_size(top().window(), max_bytes) == 0)) return nullptr;
    auto stream = std::make_unique<WholeGzip>();
    const Status status = stream->expand(top().window(), max_bytes);
    if (status) return std::unique_ptr<ByteStream>(std::move(stream));
    if (status.error().fault == Fault::kTooLarge && !bytes_) return nullptr;
    return Failure(status.error());
  }

  Status decode_text() {
    if (const auto order = utf16_order(top().window())) INGLE_TRY(push(utf16_stream(top(), *order)));
    if (top().window().starts_with(kByteOrderMark)) top().consume(kByteOrderMark.size());
    if (looks_binary(top().window())) return {};
    INGLE_ASSIGN(const bool returns, lines_end_in_returns());
    return returns ? push(returns_to_line_feeds(top())) : Status();
  }

  // Reads on to the end of the first line, to find out.
  Result<bool> lines_end_in_returns() const {
    for (size_t size = kStartBytes;; size *= 2) {
      INGLE_TRY(top().fill(size));
      const std::string_view text = top().window().substr(0, size);
      // An editor may have put one line feed at the very end.
      const size_t feed = text.find('\n');
      if (feed != std::string_view::npos && feed + 1 < text.size()) return false;
      const size_t last = text.find_last_not_of("\r\n");
      if (text.substr(0, last + 1).find('\r') != std::string_view::npos) return true;
      if (text.size() < size || size > limits_.max_line_bytes) return false;
    }
  }

  // Runs through the content again without keeping it, and fails if it is too large.
  Status measure() const {
    INGLE_ASSIGN(const auto again, open(std::make_unique<ByteStream>(*bytes_), limits_, bytes_));
    for (ByteStream& stream = again->top(); !stream.ended();) {
      stream.consume(stream.window().size());
      INGLE_TRY(stream.fill(kRunBytes));
    }
    return {};
  }

  Limits limits_;
  std::optional<std::string_view> bytes_;
  std::vector<std::unique_ptr<ByteStream>> streams_;
  std::string copy_;
};

Result<Input> Input::of_bytes(std::string_view bytes, const Limits& limits) {
  INGLE_ASSIGN(auto layers, Layers::open(std::make_unique<ByteStream>(bytes), limits, bytes));
  return Input(std::move(layers));
}

Result<Input> Input::of_file(const std::string& path, const Limits& limits, Progress progress) {
  const bool standard = path == "-";
  std::string name = standard ? "standard input" : path;
  Descriptor file(standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) return system_failure("read " + name);
  auto source = std::make_unique<FileStream>(std::move(file), std::move(name), std::move(progress));
  INGLE_ASSIGN(auto layers, Layers::open(std::move(source), limits, std::nullopt));
  return Input(std::move(layers));
}

Input::Input(std::unique_ptr<Layers> layers) : layers_(std::move(layers)) {}
Input::Input(Input&& other) noexcept = default;
Input& Input::operator=(Input&& other) noexcept = default;
Input::~Input() = default;

std::string_view Input::start() const { return layers_->top().window(); }
Result<std::string_view> Input::whole() { return layers_->whole(); }
Result<std::string_view> Input::padded_whole() { return layers_->padded_whole(); }
Result<std::string_view> Input::next_lines() { return layers_->next_lines(); }

}  // namespace ingle

#include "base/input.h"

#include <gtest/gtest.h>
#include <lz4.h>
#include <lz4frame.h>
#include <sys/stat.h>
#include <zstd.h>

#include <random>
#include <thread>

#include "base/files.h"
#include "base/gzip.h"
#include "base/testing/results.h"
#include "base/testing/temporary_folder.h"

namespace ingle::testing {
namespace {

using namespace std::string_literals;

std::string word(size_t value) {
  std::string bytes;
  for (int shift = 0; shift < 32; shift += 8) bytes += static_cast<char>(value >> shift);
  return bytes;
}

std::string plain(std::string_view bytes) { return std::string(bytes); }

std::string gzip(std::string_view bytes) { return std::string(Gzip().compress(bytes)); }

std::string zstd(std::string_view bytes) {
  std::string out(ZSTD_compressBound(bytes.size()), '\0');
  out.resize(ZSTD_compress(out.data(), out.size(), bytes.data(), bytes.size(), 1));
  return out;
}

std::string lz4(std::string_view bytes) {
  std::string out(LZ4F_compressFrameBound(bytes.size(), nullptr), '\0');
  out.resize(LZ4F_compressFrame(out.data(), out.size(), bytes.data(), bytes.size(), nullptr));
  return out;
}

std::string legacy_lz4(std::string_view bytes) {
  const int size = static_cast<int>(bytes.size());
  std::string out(LZ4_compressBound(size), '\0');
  out.resize(LZ4_compress_default(bytes.data(), out.data(), size, static_cast<int>(out.size())));
  return word(0x184C2102) + word(out.size()) + out;
}

std::string skippable(std::string_view bytes) { return word(0x184D2A53) + word(bytes.size()) + std::string(bytes); }

std::string utf16(std::u16string_view text, bool big) {
  std::string bytes;
  for (const char16_t unit : text) {
    bytes += {static_cast<char>(big ? unit >> 8 : unit), static_cast<char>(big ? unit : unit >> 8)};
  }
  return bytes;
}

std::string some_lines(size_t size) {
  std::mt19937_64 random(size);
  std::string text;
  while (text.size() < size) text += "main;f" + std::to_string(random()) + " 1\n";
  return text;
}

Result<std::string> by_lines(Result<Input> input) {
  if (!input) return Failure(input.error());
  for (std::string text;;) {
    INGLE_ASSIGN(const std::string_view run, input->next_lines());
    if (run.empty()) return text;
    EXPECT_TRUE(text.empty() || text.ends_with('\n'));
    text += run;
  }
}

Result<std::string> at_once(Result<Input> input) {
  if (!input) return Failure(input.error());
  INGLE_ASSIGN(const std::string_view bytes, input->padded_whole());
  return std::string(bytes.data(), bytes.size() + 64).substr(0, bytes.size());
}

class Inputs : public ::testing::Test {
 protected:
  Result<Input> file_of(std::string_view bytes, const Limits& limits = {}) {
    EXPECT_TRUE(write_file(path_, bytes));
    return Input::of_file(path_, limits);
  }

  void expect_content(std::string_view bytes, std::string_view content) {
    EXPECT_TRUE(must(by_lines(file_of(bytes))) == content);
    EXPECT_TRUE(must(at_once(file_of(bytes))) == content);
    EXPECT_TRUE(must(by_lines(Input::of_bytes(bytes, {}))) == content);
    EXPECT_TRUE(must(at_once(Input::of_bytes(bytes, {}))) == content);
  }

  TemporaryFolder folder_;
  const std::string path_ = folder_.path() + "/input";
};

TEST_F(Inputs, EveryCompressionGivesTheContent) {
  for (const size_t size : {0, 100, 700'000}) {
    const std::string text = some_lines(size);
    const std::string_view front = std::string_view(text).substr(0, size / 3);
    for (const auto pack : {plain, gzip, zstd, lz4, legacy_lz4}) {
      expect_content(pack(text), text);
      expect_content(pack(front) + pack("") + pack(text.substr(front.size())), text);
      expect_content(zstd(pack(text)), text);
      expect_content(gzip(pack(text)), text);
    }
  }
}

TEST_F(Inputs, SkippableFramesAreSkipped) {
  const std::string other = skippable(some_lines(200'000));
  expect_content(other + zstd("a 1\n") + skippable("") + lz4("b 2\n") + other, "a 1\nb 2\n");
}

TEST_F(Inputs, CutOffAndDamagedDataAreRefused) {
  for (const auto pack : {gzip, zstd, lz4, legacy_lz4}) {
    const std::string small = pack(some_lines(200));
    for (size_t size = 5; size < small.size(); ++size) {
      EXPECT_TRUE(fails_with(by_lines(file_of(small.substr(0, size))), "cut off")) << size;
    }
    const std::string large = zstd(pack(some_lines(500'000)) + "and then some text");
    EXPECT_TRUE(fails_with(by_lines(file_of(large)), "followed by something else"));
  }
  std::string damaged = gzip(some_lines(500'000));
  damaged[damaged.size() - 6] ^= 1;
  EXPECT_TRUE(fails_with(by_lines(file_of(zstd(damaged))), "the gzip data is damaged"));
  EXPECT_TRUE(fails_with(file_of(zstd(lz4(gzip(lz4(zstd("a 1")))))), "more than 4 times"));
}

TEST_F(Inputs, TextBecomesUtf8) {
  std::u16string wide;
  std::string text;
  for (int i = 0; i < 9000; ++i) {
    wide += u"主函数;é\U0001F525 12\r\n";
    text += "主函数;é\U0001F525 12\r\n";
  }
  expect_content("\xEF\xBB\xBF" + text, text);
  for (const bool big : {false, true}) {
    expect_content(utf16(wide, big), text);
    expect_content(gzip(utf16(u"\uFEFF" + wide, big)), text);
    EXPECT_TRUE(fails_with(by_lines(file_of(utf16(wide, big) + "x")), "cut off"));
  }
  expect_content("a 1\rb 2\r", "a 1\nb 2\n");
  expect_content(std::string(100'000, 'a') + " 1\rb 2", std::string(100'000, 'a') + " 1\nb 2");
}

TEST_F(Inputs, BinaryIsLeftAlone) {
  for (const std::string& bytes : {"FLR\0\0\2\0\1\r\0\0\0"s, "\0\0\0\0\3\0\0\0\r"s, "\n\0\x32\0"s, "\x12\2\r\r\1"s}) {
    expect_content(bytes, bytes);
  }
}

TEST_F(Inputs, PlainBytesAreNotCopied) {
  const std::string text = some_lines(100);
  Input input = must(Input::of_bytes(text, {}));
  EXPECT_EQ(must(input.whole()).data(), text.data());
}

TEST_F(Inputs, OnlyLinesOfAFileMayPassTheLimitOnSize) {
  const std::string text = some_lines(400'000);
  for (const auto pack : {plain, gzip, zstd, lz4}) {
    const Limits tight{.max_profile_bytes = text.size() - 1};
    EXPECT_TRUE(by_lines(file_of(pack(text), tight)));
    EXPECT_TRUE(fails_with(at_once(file_of(pack(text), tight)), "max_profile_bytes"));
    EXPECT_TRUE(fails_with(by_lines(Input::of_bytes(pack(text), tight)), "max_profile_bytes"));
    EXPECT_TRUE(at_once(file_of(pack(text), {.max_profile_bytes = text.size()})));
  }
}

TEST_F(Inputs, ALargeUploadIsMeasuredFirst) {
  const std::string bytes = zstd(std::string(30 * kMiB, '\1'));
  EXPECT_EQ(must(must(Input::of_bytes(bytes, {})).whole()).size(), 30 * kMiB);
  EXPECT_TRUE(fails_with(at_once(Input::of_bytes(bytes, {.max_profile_bytes = 29 * kMiB})), "max_profile_bytes"));
}

TEST_F(Inputs, LinesAreLimited) {
  for (const size_t size : {10, 300'000}) {
    for (const char* const after : {"", "\nb\n"}) {
      const std::string text = "a\n" + std::string(size, 'x') + after;
      EXPECT_TRUE(must(by_lines(file_of(text, {.max_line_bytes = size}))) == text);
      EXPECT_TRUE(fails_with(by_lines(file_of(text, {.max_line_bytes = size - 1})), "max_line_bytes"));
    }
  }
}

TEST_F(Inputs, APipeIsReadWithProgress) {
  ASSERT_EQ(mkfifo(path_.c_str(), 0600), 0);
  const std::string text = some_lines(900'000);
  const std::string packed = gzip(text) + gzip(text);
  std::thread writer([&] { EXPECT_TRUE(write_file(path_, packed)); });
  std::pair<uint64_t, uint64_t> told;
  const auto content = by_lines(Input::of_file(path_, {}, [&](uint64_t read, uint64_t size) { told = {read, size}; }));
  writer.join();
  EXPECT_TRUE(content && *content == text + text);
  EXPECT_EQ(told, std::pair(uint64_t{packed.size()}, uint64_t{0}));
}

TEST_F(Inputs, AMissingFileIsNamed) { EXPECT_TRUE(fails_with(Input::of_file(path_, {}), path_)); }

}  // namespace
}  // namespace ingle::testing

#include "formats/formats.h"

#include <gtest/gtest.h>

#include "base/gzip.h"
#include "base/testing/results.h"

namespace ingle::testing {
namespace {

using namespace std::string_literals;

const Format& format_of(std::string_view bytes) { return *must(detect_format(must(Input::of_bytes(bytes, {})))); }

TEST(Formats, OtherFilesAreNamed) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"2ELIFREPh\0\0\0"s, "run `perf script"},
      {"PK\3\4\24\0"s, "zip archive"},
      {"cpu.pb" + std::string(251, '\0') + "ustar  \0"s, "tar archive"},
      {"\3757zXZ\0\0\4"s, "xz -dc"},
      {"BZh91AY&SY\1", "bzip2 -dc"},
      {"\177ELF\2\1\1", "ELF"},
      {"go 1.22 trace\0\0\0"s, "Go execution trace"},
      {"JAVA PROFILE 1.0.2\0"s, "hprof"},
      {"\n<!DOCTYPE HTML>\n<p>a;b 1\n", "HTML page"},
      {"<?xml version=\"1.0\"?>\n<svg>", "SVG"},
      {"# callgrind format\nevents: Ir\nfn=main\n16 20\n", "callgrind"},
      {"# HELP up Is it up.\n# TYPE up gauge\nup 1\n", "Prometheus"},
      {"{\n  \"a\": 1,\n  \"b\": 2\n}\n", "JSON that is neither"},
      {R"([{"args":{"line":1},"cat":"py-spy","name":"f","ph":"B","pid":1,"tid":1,"ts":2}])", "-f speedscope"},
      {"jdk.ExecutionSample {\n  startTime = 10:41:02.123\n}\n", "the .jfr file itself"},
      {" Count  Overhead File  Line Function\n =====  ======== ====  ==== ========\n", "format=:tree"},
      {"404 page not found\n", "error message"},
      {std::string(100, '\0'), "zero bytes"},
      {" \n\n", "empty text"},
      {"", "is empty"},
      {"Dear reader,\nthis is page 1\nof a letter.\nGoodbye\n", "this text is in no format"},
      {"1 2\n3 4\n", "it starts with \"1 2"},
      {"\7\1\33[2J", "it starts with \"\\x07\\x01\\x1b"},
  };
  for (const auto& [bytes, message] : cases) {
    EXPECT_TRUE(fails_with(read_profile(bytes, {}), message));
    EXPECT_TRUE(fails_with(read_profile(Gzip().compress(bytes), {}), message));
  }
}

TEST(Formats, FoldedStacksAreNotTakenForOthers) {
  for (const char* const text :
       {"main 1", "main;f                          12\n", "dd;add 10 20\n", "<module>;f 1\n", "[main];run 2\n",
        "{closure};run 2\n", "a;tick 1 2.5: x 3\n", "BZh;f 1\n", "root;\33]0;title\a 1\n"}) {
    EXPECT_EQ(format_of(text).name, "folded") << text;
  }
}

TEST(Formats, OnlyFoldedStacksHaveBareCounts) {
  for (const Format& format : all_formats()) EXPECT_EQ(format.bare_counts, format.name == "folded") << format.name;
}

}  // namespace
}  // namespace ingle::testing

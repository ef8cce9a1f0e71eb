#include "formats/other_files.h"

#include <algorithm>
#include <array>
#include <span>

#include "base/text.h"
#include "base/text_stream.h"

namespace ingle {
namespace {

using namespace std::string_view_literals;

constexpr size_t kSearchedBytes = 4096;

struct Magic {
  std::string_view bytes;
  OtherFile file;
  size_t at = 0;
};

// Text that starts with `first`, ignoring case and blank lines, and has `part` and `other_part` near its start.
struct Wording {
  std::string_view first;
  std::string_view part;
  std::string_view other_part;
  OtherFile file;
};

constexpr std::string_view kUnpack = "unpack it, and give the files or the folder";
constexpr std::string_view kGiveProfile = "give the profile that was recorded from it";
constexpr std::string_view kGiveSource = "give the profile that it was made from";

constexpr std::string_view kRunPerfScript = "run `perf script -i perf.data > perf.txt`, and give that text";
constexpr OtherFile kTar{"a tar archive", kUnpack};
constexpr OtherFile kUtf32{"UTF-32 text", "convert it with `iconv -f UTF-32 -t UTF-8`"};
constexpr OtherFile kHtml{"an HTML page",
                          "give the profile itself; if it was downloaded, check the address and the login"};
constexpr OtherFile kCallgrind{"callgrind output", "it holds calls and no whole stacks, so open it in KCachegrind"};
constexpr OtherFile kPerfReport{"the output of `perf report`", "run `perf script` instead"};
constexpr OtherFile kJson{"JSON that is neither speedscope's nor a .cpuprofile nor OTLP's profiles",
                          "export the profile as one of those"};
constexpr OtherFile kSvg{"an SVG picture", kGiveSource};

constexpr auto kMagics = std::to_array<Magic>({
    {"PERFFILE", {"the perf.data of a perf from before 2012", kRunPerfScript}},
    {"2ELIFREP", {"the perf.data of a big-endian machine", kRunPerfScript}},
    {"SIMPLEPERF\1", {"simpleperf's protobuf report", "run simpleperf's report_sample.py, and give that text"}},
    {"PK\3\4", {"a zip archive", kUnpack}},
    {"PK\5\6", {"an empty zip archive", "give a profile"}},
    {"7z\xBC\xAF\x27\x1C", {"a 7-Zip archive", kUnpack}},
    {"Rar!\x1A\7", {"a RAR archive", kUnpack}},
    {"ustar\0"sv, kTar, 257},
    {"ustar  \0"sv, kTar, 257},
    {"\3757zXZ\0"sv, {"xz data", "expand it, as in `xz -dc FILE | ingle top -`"}},
    {"1AY&SY", {"bzip2 data", "expand it, as in `bzip2 -dc FILE | ingle top -`"}, 4},
    {"\177ELF", {"an ELF program, library or core dump", kGiveProfile}},
    {"\xCF\xFA\xED\xFE", {"a Mach-O program", kGiveProfile}},
    {"MZ\x90\0"sv, {"a Windows program", kGiveProfile}},
    {"JAVA PROFILE 1.0", {"a Java heap dump (hprof)", "record with JFR instead, or open it in a heap analyser"}},
    {"Nettrace", {"a .NET trace", "run `dotnet-trace convert --format speedscope`, and give the result"}},
    {"gmon\1\0"sv, {"gprof's gmon.out", "it holds no whole stacks, so record with `perf record -g` instead"}},
    {"MOJ\3", {"Austin's binary output", "run `mojo2austin`, and give that text"}},
    {"SQLite format 3\0"sv, {"an SQLite database", "export a profile from the program that wrote it"}},
    {"\x89PNG", {"a PNG picture", kGiveSource}},
    {"%PDF-", {"a PDF document", kGiveSource}},
    {"\xFF\xFE\0\0"sv, kUtf32},
    {"\0\0\xFE\xFF"sv, kUtf32},
    {"\x1F\xEF\xBF\xBD\x08", {"gzip that was saved as text, which ruins it", "fetch it again, as with `curl -o FILE`"}},
});

constexpr OtherFile kGoTrace{"a Go execution trace",
                             "run `go tool trace -pprof=sched FILE` for a profile of it, or record a CPU profile"};

constexpr auto kSureWordings = std::to_array<Wording>({
    {"<!doctype html", "", "", kHtml},
    {"<html", "</", "", kHtml},
    {"<?xml", "<svg", "", kSvg},
    {"<svg ", "", "", kSvg},
    {"# callgrind format", "", "", kCallgrind},
    {"version: ", "\nevents: ", "", kCallgrind},
    {"desc: ", "\ncmd: ", "\nevents: ", kCallgrind},
    {"events: ", "\nfn=", "", kCallgrind},
    {"desc: ", "\ntime_unit: ", "", {"massif output", "open it with `ms_print`"}},
    {"# help ", "\n# TYPE ", "", {"Prometheus metrics", "fetch a profile, such as /debug/pprof/heap"}},
    {"#", "\n# Overhead ", "\n# ....", kPerfReport},
    {"#", "\n# Children ", "\n# ....", kPerfReport},
    {"attaching ", "\n@", "", {"bpftrace's output", "fold it with stackcollapse-bpftrace.pl"}},
    {"[", R"("cat":"py-spy")", "", {"py-spy's Chrome trace", "record with `-f speedscope` or `-f raw` instead"}},
    {"version https://git-lfs", "\noid ", "", {"a Git LFS pointer", "run `git lfs pull` to get the file itself"}},
});

constexpr auto kLikelyWordings = std::to_array<Wording>({
    {"", "goroutine ", "]:", {"a dump of Go's goroutines", "fetch /debug/pprof/goroutine without debug=2"}},
    {"", "Full thread dump", "", {"a Java thread dump", "record with JFR, or fold it with stackcollapse-jstack.pl"}},
    {"jdk.", " {", "startTime = ", {"the output of `jfr print`", "give the .jfr file itself"}},
    {"", "Count  Overhead", "Function", {"Julia's flat profile", "print it with `format=:tree` instead"}},
    {"", "flat%", "cum%", {"a report of pprof", kGiveSource}},
    {"", "Benchmark", " ns/op", {"the output of `go test -bench`", "add -cpuprofile FILE, and give that file"}},
    {"", "function calls", "ncalls", {"a report of Python's cProfile", "record with `py-spy record -f raw` instead"}},
    {"{", "\"snapshot\"", "\"node_fields\"", {"a V8 heap snapshot", "open it in Chrome's developer tools"}},
    {"{", "\"head\"", "\"selfSize\"", {"a V8 heap profile", "open it in Chrome's developer tools"}},
    {"{", "\"meta\"", "\"interval\"", {"a Firefox or samply profile", "open it in the Firefox Profiler"}},
    {"{", "\"", "", kJson},
    {"{}", "", "", kJson},
    {"[{", "", "", kJson},
    {"[]", "", "", kJson},
    {"[", "{", "\":", kJson},
    {"<?xml", "", "", {"XML", "export the profile as pprof, speedscope or folded stacks"}},
    {"<", "</", "", kHtml},
    {"http/", "", "", {"an HTTP answer with its headers", "save only the body: leave out curl's -i"}},
    {"404 page not found", "", "", {"a server's error message", "check the address that it was fetched from"}},
});

std::optional<OtherFile> find_wording(std::span<const Wording> wordings, std::string_view start) {
  const std::string_view text = trim(start.substr(0, kSearchedBytes));
  const std::string front = to_lower(text.substr(0, 32));
  const auto has = [&](std::string_view part) { return text.find(part) != std::string_view::npos; };
  for (const Wording& wording : wordings) {
    if (front.starts_with(wording.first) && has(wording.part) && has(wording.other_part)) return wording.file;
  }
  return {};
}

}  // namespace

std::optional<OtherFile> surely_other_file(std::string_view start) {
  for (const Magic& magic : kMagics) {
    if (start.substr(std::min(magic.at, start.size())).starts_with(magic.bytes)) return magic.file;
  }
  // The version between these has one digit or two.
  if (start.starts_with("go 1.") && start.substr(0, 16).find(" trace\0"sv) != std::string_view::npos) return kGoTrace;
  return looks_binary(start) ? std::nullopt : find_wording(kSureWordings, start);
}

std::optional<OtherFile> probably_other_file(std::string_view start) {
  if (start.find_first_not_of('\0') == std::string_view::npos) {
    return OtherFile{"a file of zero bytes", "it was not written in full, so record it again"};
  }
  if (trim(start).empty()) return OtherFile{"empty text", "check that the profiler took any samples"};
  if (!looks_binary(start)) return find_wording(kLikelyWordings, start);
  // Only the first byte of gzip survives being recoded as text. PowerShell 5 does this to whatever passes through `>`.
  if (start.starts_with('\x1F')) return OtherFile{"damaged gzip", "fetch it again as binary, as with `curl -o FILE`"};
  return {};
}

}  // namespace ingle

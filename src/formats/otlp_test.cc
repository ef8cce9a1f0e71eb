#include "formats/otlp.h"

#include <zstd.h>

#include "base/testing/data.h"
#include "base/testing/results.h"
#include "formats/formats.h"
#include "formats/otlp/parts.h"
#include "formats/otlp/stacks.h"
#include "formats/pprof.h"
#include "formats/pprof_lazy.h"
#include "formats/testing/columns.h"
#include "formats/testing/otlp_writer.h"

namespace ingle::testing {
namespace {

using namespace std::string_literals;
using Totals = std::map<std::string, int64_t>;

const Totals kMachine = {
    {"samples", 3}, {"cpu", 150'000'000}, {"off_cpu", 1000}, {"alloc_objects", 4}, {"alloc_space", 4112}};

Result<Profile> read(std::string_view file) { return read_profile(file, {}); }

std::string otlp_of(const Stacks& stacks, const OtlpOptions& options = {}) {
  const std::string pprof = write_pprof(profile_of(stacks));
  return write_otlp(must(pprof::parse(pprof)), options);
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  const size_t at = text.find(from);
  if (at == std::string::npos) throw std::runtime_error("there is no " + from);
  return text.replace(at, from.size(), to);
}

std::string machine_with(const std::string& from, const std::string& to) {
  return replaced(data_file("otlp/machine.json"), from, to);
}

std::string one_line(std::string text) {
  std::erase_if(text, [](char c) { return c == '\n' || c == ' '; });
  return text + "\n";
}

std::string sized(const std::string& message) {
  return "\0\0"s + static_cast<char>(message.size() >> 8) + static_cast<char>(message.size()) + message;
}

std::string zstd(const std::string& bytes) {
  std::string out(ZSTD_compressBound(bytes.size()), '\0');
  out.resize(ZSTD_compress(out.data(), out.size(), bytes.data(), bytes.size(), 1));
  return out;
}

// Of the first sample with a value in that column and that many labels at least.
std::map<std::string, std::string> labels_in(const Profile& profile, const std::string& type, size_t least = 0) {
  for (size_t row = 0; row < profile.samples.size(); ++row) {
    const LabelSet& set = profile.label_sets[at(profile.samples[row].labels)];
    if (profile.columns[column_named(profile, type)].is_zero(row) || set.size() < least) continue;
    std::map<std::string, std::string> labels;
    for (const SampleLabel& l : set) labels[l.key] = l.text.empty() ? "#" + std::to_string(l.number) : l.text;
    return labels;
  }
  return {};
}

TEST(Otlp, EachReleaseReadsAlike) {
  for (const char* name : {"machine.json", "machine-1.8.pb", "machine-1.9.pb", "machine-1.11.pb"}) {
    SCOPED_TRACE(name);
    const Profile profile = must(read(data_file("otlp/"s + name)));
    EXPECT_EQ(whole_totals(profile), kMachine);
    EXPECT_EQ(profile.metadata.default_type, "cpu");
    EXPECT_EQ(profile.metadata.time, 1'700'000'000 * kSecond);
    EXPECT_EQ(profile.metadata.duration, 5 * kSecond);
    EXPECT_TRUE(profile.warnings.empty());
    const std::map<std::string, std::string> linked = {
        {"service_name", "shop"}, {"process.pid", "41"},           {"thread.name", "worker"},
        {"thread.id", "#42"},     {"span_id", "eee19b7ec3c1b174"}, {"trace_id", "5b8efff798038103d269b633813fc60c"}};
    EXPECT_EQ(labels_in(profile, "cpu", 5), linked);
    EXPECT_EQ(labels_in(profile, "alloc_space")["phase"], "warm");
    EXPECT_EQ(labels_in(profile, "alloc_space")["service_name"], "unknown_service:python3");

    const Frame bare = frame_named(profile, "shop+0x1050");
    EXPECT_EQ(profile.tree.text(profile.tree.mapping(bare.mapping).build_id),
              "3155e33da679eac2967a2333a0a0a89a33740c13");
    EXPECT_TRUE(frame_named(profile, "scan").inlined);
    EXPECT_EQ(frame_named(profile, "schedule").offset, 0xffffffff81000000);
  }
}

// Small values and tables make the layouts as hard to tell apart as they can be.
TEST(Otlp, ALayoutIsFoundOrRefusedButNeverMistaken) {
  std::mt19937 random(9);
  int refused = 0;
  for (int round = 0; round < 1500; ++round) {
    Stacks stacks;
    Stacks expected;
    const auto kinds = random() % 4;
    for (const auto& [labelled, value] : random_stacks(random, 1 + static_cast<int>(random() % 5))) {
      const std::string stack = labelled.substr(0, labelled.find(' '));
      const auto kind = random() % 3 & kinds;
      const int64_t small = 1 + value % 3;
      const std::string label = kind == 1 ? " endpoint=e" + std::to_string(value % 2) : "";
      stacks[stack + (kind == 2 ? " span_id=AAAAAAAA" : label)] += small;
      expected[stack + (kind == 2 ? " span_id=4141414141414141" : label)] += small;
    }
    const OtlpOptions options{"", 8 + static_cast<int>(random() % 4), random() % 2 == 0,
                              static_cast<OtlpOptions::Shape>(random() % 3)};
    const Result<Profile> profile = read(otlp_of(stacks, options));
    if (profile) {
      ASSERT_EQ(stacks_of(*profile), expected) << "round " << round;
      continue;
    }
    ASSERT_TRUE(fails_with(profile, "make sense in both")) << "round " << round;
    ASSERT_NE(options.shape, OtlpOptions::kTotals) << "round " << round;
    ++refused;
  }
  EXPECT_LT(refused, 30);
}

TEST(Otlp, SamplesThatFitBothLayoutsAreRefusedUnlessOneIsNamed) {
  // Field 2 of the one sample is 2: its value, or an attribute. Attribute 1 is used either way by nothing.
  const std::string sample = "\x12\x01\x02\x2a\x08"s + "12345678";
  const std::string message =
      "\x0a\x13\x12\x11\x12\x0f\x12\x0d"s + sample + "\x12\x0f\x2a\0\x2a\1k\x32\0\x32\2\x08\1\x32\2\x08\1"s;
  EXPECT_TRUE(fails_with(read(message), "send them as JSON"));
  for (const auto& [layout, total] : {std::pair(otlp::Layout::kValuesFirst, 2), {otlp::Layout::kAttributesFirst, 1}}) {
    otlp::Budget budget({});
    Totals totals;
    otlp::read_parts(must(otlp::parse(message, layout)), {}, budget,
                     {[&](const otlp::Part& part) { totals = whole_totals(part.profile); }});
    EXPECT_EQ(totals, (Totals{{"samples", total}}));
  }
}

TEST(Otlp, StacksHaveTheDigestsOfPprof) {
  std::mt19937 random(3);
  const std::string pprof = write_pprof(profile_of(random_stacks(random, 300)));
  const LazyProfile expected = must(read_pprof_lazily(pprof, {}));
  const otlp::Message message = must(otlp::parse(write_otlp(must(pprof::parse(pprof))), {}));
  otlp::Budget budget({});
  std::shared_ptr<const LazyStacks> stacks;
  otlp::read_parts(message, {}, budget,
                   {[&](otlp::Part part) { stacks = lazy_stacks(message.dictionary, std::move(part.stacks)); }});
  ASSERT_TRUE(stacks);
  const auto list = [](std::span<const Digest128> digests) { return std::vector(digests.begin(), digests.end()); };
  EXPECT_TRUE(list(stacks->stack_digests()) == list(expected.stacks->stack_digests()));
}

TEST(Otlp, TheFilesOfTheCollectorAddUp) {
  const std::string line = one_line(data_file("otlp/machine.json"));
  const std::string older = data_file("otlp/machine-1.9.pb");
  const std::string newer = data_file("otlp/machine-1.11.pb");
  Totals twice = kMachine;
  for (auto& [type, total] : twice) total *= 2;
  for (const std::string& file :
       {line + line, zstd(line + line), sized(older) + sized(newer), zstd(sized(newer) + sized(newer)),
        sized(zstd(line)) + sized(zstd(line)), sized(zstd(older)) + sized(zstd(newer)),
        data_file("otlp/machine.json") + data_file("otlp/machine.json")}) {
    const Profile profile = must(read(file));
    EXPECT_EQ(whole_totals(profile), twice);
    EXPECT_EQ(profile.metadata.duration, 10 * kSecond);
    EXPECT_TRUE(profile.warnings.empty());
  }
  const std::string traces = R"({"resourceSpans":[]})"
                             "\n";
  const std::vector<std::string> flawed = {traces + line + traces + line, line + line.substr(0, 900) + "\n" + line,
                                           line + line + line.substr(0, 9),
                                           sized(newer) + sized(newer) + sized(newer).substr(0, 90)};
  for (const std::string& file : flawed) {
    const Profile profile = must(read(file));
    EXPECT_EQ(whole_totals(profile), twice);
    EXPECT_EQ(profile.warnings.size(), 1);
  }
  EXPECT_TRUE(fails_with(read(line.substr(0, 900)), "line 1 is cut off"));
  EXPECT_TRUE(fails_with(read(newer + newer), "a second message is appended"));
}

TEST(Otlp, JsonIsTakenAsOtherPrintersWriteIt) {
  const std::string json = data_file("otlp/machine.json");
  const size_t tables = json.find("\"dictionary\"");
  const std::string sorted =
      "{" + json.substr(tables, json.rfind('}') - tables) + "," + json.substr(1, json.rfind(',', tables) - 1) + "}";
  for (const std::string& file :
       {sorted, machine_with("\"values\": [\"700\", \"300\"]", "\"values\": [7e2, 300], \"future\": {\"values\": [1]}"),
        machine_with("\"stackTable\"", "\"stack_table\""), machine_with("\"EEE19B7EC3C1B174\"", "\"7uGbfsPBsXQ=\""),
        machine_with("\"stringValue\": \"worker\"", "\"intValue\": null, \"stringValue\": \"worker\"")}) {
    const Profile profile = must(read(file));
    EXPECT_EQ(whole_totals(profile), kMachine);
    EXPECT_EQ(labels_in(profile, "cpu", 5)["span_id"], "eee19b7ec3c1b174");
  }
}

TEST(Otlp, ValuesOfEveryKindBecomeLabels) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {R"("boolValue": false)", "false"},
      {R"("intValue": 0)", "0"},
      {R"("intValue": "-7")", "#-7"},
      {R"("doubleValue": 1.5)", "1.5"},
      {R"("doubleValue": "NaN")", "NaN"},
      {R"("bytesValue": "Af8=")", "01ff"},
      {R"("stringValueStrindex": 9)", "serve"},
      {R"("arrayValue": {"values": [{"intValue": 1}, {"stringValue": "b"}]})", "1,b"},
      {R"("kvlistValue": {"values": [{"keyStrindex": 3, "value": {"boolValue": true}}]})", "cpu=true"},
  };
  for (const auto& [value, text] : cases)
    EXPECT_EQ(labels_in(must(read(machine_with(R"("stringValue": "worker")", value))), "cpu")["thread.name"], text);
}

TEST(Otlp, OddSamplesAreCountedOrReported) {
  const std::string times = R"("timestampsUnixNano": ["1700000000100000000", )";
  EXPECT_EQ(whole_totals(must(read(machine_with(times, R"("values": [1], )" + times)))), kMachine);
  const Profile uneven = must(read(machine_with(R"(["700", "300"])", R"(["1000"])")));
  EXPECT_EQ(whole_totals(uneven), kMachine);
  EXPECT_EQ(uneven.warnings.size(), 1);
  const Profile unshared =
      must(read(machine_with(R"({"stackIndex": 2, "values": ["4096"]})", R"({"stackIndex": 3, "values": ["4096"]})")));
  EXPECT_EQ(whole_totals(unshared), kMachine);
  EXPECT_TRUE(stacks_named(unshared, "alloc_space").rbegin()->first.starts_with("serve:10;schedule"));
}

TEST(Otlp, TimeThatComesBesideItsCountIsNotAlsoWorkedOutFromThat) {
  const std::string json = R"({"resourceProfiles": [{"scopeProfiles": [{"profiles": [
      {"sampleType": {"typeStrindex": 1, "unitStrindex": 2}, "periodType": {"typeStrindex": 3, "unitStrindex": 4},
       "period": "10000000", "samples": [{"stackIndex": 0, "values": ["3"]}]},
      {"sampleType": {"typeStrindex": 3, "unitStrindex": 4}, "samples": [{"stackIndex": 0, "values": ["31000000"]}]}]}]}],
    "dictionary": {"stackTable": [{}], "stringTable": ["", "samples", "count", "cpu", "nanoseconds"]}})";
  EXPECT_EQ(whole_totals(must(read(json))), (Totals{{"samples", 3}, {"cpu", 31'000'000}}));
}

TEST(Otlp, DamageIsNamed) {
  std::string deep = "\"stringValue\": \"x\"";
  for (int i = 0; i < 100; ++i) deep.insert(0, "\"arrayValue\": {\"values\": [{").append("}]}");
  const std::vector<std::array<std::string, 3>> cases = {
      {"\"stackIndex\": 3", "\"stackIndex\": 4",
       "profile 2: a sample refers to stack 4, but the last in the dictionary is 3"},
      {"\"linkIndex\": 1", "\"linkIndex\": -1", "refers to link -1"},
      {"[2, 3]", "[2, 7]", "refers to attribute 7"},
      {"[5, 3]", "[6, 3]", "a stack refers to location 6"},
      {"\"functionIndex\": 4", "\"functionIndex\": 5", "a location refers to function 5"},
      {"\"mappingIndex\": 1", "\"mappingIndex\": 2", "a location refers to mapping 2"},
      {"\"nameStrindex\": 16", "\"nameStrindex\": 21", "a function refers to string 21"},
      {"\"typeStrindex\": 12", "\"typeStrindex\": 21", "the sample type: it refers to string 21"},
      {"\"700\"", "\"9223372036854775807\"", "more than 64 bits"},
      {"\"700\"", "\"seven\"", "expected a number"},
      {"EEE19B7EC3C1B174", "EEE1", "hex digits"},
      {"\"stringValue\": \"worker\"", deep, "nested too deeply"},
      {R"({"stackIndex": 2, "values": ["3"]}, {"values": ["1"]})", "{}", "none of its samples has a value"},
      {"\"stackIndex\": 3", "\"locationsLength\": 3", "OTLP 1.7 or older"},
  };
  for (const auto& [from, to, message] : cases) EXPECT_TRUE(fails_with(read(machine_with(from, to)), message)) << to;
  EXPECT_TRUE(fails_with(read(R"({"resourceProfiles": []})"), "holds no profiles"));
}

TEST(Otlp, LimitsHold) {
  const std::string file = data_file("otlp/machine-1.11.pb");
  EXPECT_TRUE(fails_with(read_profile(file, {.max_profile_frames = 9}), "max_profile_frames"));
  EXPECT_TRUE(read_profile(file, {.max_profile_frames = 10}));
  EXPECT_TRUE(fails_with(read_profile(file, {.max_sample_types = 4}), "max_sample_types"));
  EXPECT_TRUE(fails_with(read_profile(file, {.max_profile_bytes = 2000}), "the text of the labels"));
}

TEST(Otlp, AFileThatIsCutIsRefusedAndOneThatIsChangedIsSafe) {
  std::mt19937 random(5);
  for (const char* name : {"otlp/machine-1.8.pb", "otlp/machine-1.11.pb"}) {
    const std::string file = data_file(name);
    for (size_t size = 1; size < file.size(); ++size) EXPECT_FALSE(read(file.substr(0, size))) << size;
    for (int round = 0; round < 2000; ++round) {
      std::string changed = file;
      changed[random() % changed.size()] = static_cast<char>(random());
      const Result<Profile> profile = read(changed);
      EXPECT_TRUE(profile ? !profile->columns.empty() : profile.error().fault == Fault::kBadInput) << round;
    }
  }
}

TEST(Otlp, PprofIsNotTakenForIt) {
  const std::string pprof = write_pprof(profile_of({{"main;f endpoint=a", 1}}));
  EXPECT_FALSE(looks_like_otlp(pprof));
  EXPECT_FALSE(looks_like_otlp(pprof.substr(2 + pprof[1])));  // With its sample first.
  EXPECT_TRUE(fails_with(otlp::parse(pprof, {}), "this is pprof"));
}

}  // namespace
}  // namespace ingle::testing

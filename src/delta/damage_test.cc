// What is refused, and how the refusal reads.
#include "delta/testing/stream_fixture.h"

namespace ingle::testing {
namespace {

using namespace std::string_literals;

INGLE_STREAM_SUITE(DeltaDamage);

std::string field(char tag, const std::string& body) { return std::string{tag, static_cast<char>(body.size())} + body; }
std::string sample(const std::string& body) { return field(0x12, body); }
std::string mapping(const std::string& body) { return field(0x1A, body); }
std::string location(const std::string& body) { return field(0x22, body); }
std::string function(const std::string& body) { return field(0x2A, body); }

TEST_P(DeltaDamage, NamesTheCauseAndThePositionAndCostsOnlyItself) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {sample("\x10\x01\x08\x09"), "location 9 is used, but not defined"},
      {sample("\x10\x01" + field(0x0A, "\x01\x01\x02")), "location 2 is used, but not defined"},
      {sample("\x10\x01" + field(0x0A, "\x01\x00\x01"s)), "location 0 is used, but not defined"},
      {sample("\x10\x01" + field(0x0A, "\x81\x80\x01")), "location 16385 is used, but not defined"},
      {sample(field(0x0A, "\x01\x81") + "\x10\x01"), "a field is cut off"},
      {sample(field(0x12, "\x01\x81")), "a field is cut off"},
      {sample("\x08\x01"), "a sample has 0 values"},
      {sample(field(0x12, "\x01\x02")), "a sample has 2 values"},
      {sample("\x10\x01" + field(0x1A, "\x08\x63")), "string 99 is used, but not defined"},
      {sample("\x10" + std::string(10, '\x80') + "\x01"), "a number is longer than ten bytes"},
      {sample("\x15\x01\x01\x01\x01"), "field 2 has the wrong wire type"},
      {location("\x08\x01"), "location id 1 is repeated"},
      {location("\x18\x01"), "a location has no id"},
      {location("\x08\x02\x10\x07"), "mapping 7 is used, but not defined"},
      {location("\x08\x02" + field(0x22, "\x08\x07")), "function 7 is used, but not defined"},
      {location("\x08\x02" + field(0x22, "")), "function 0 is used, but not defined"},
      {function("\x08\x01"), "function id 1 is repeated"},
      {function("\x08\x02\x10\x63"), "string 99 is used, but not defined"},
      {mapping(""), "a mapping has no id"},
      {"\x68\x63", "string 99 is used, but not defined"},
      {"\x48\x01", "a second profile is appended to the first"},
      {"\x10\x01", "field 2 has the wrong wire type"},
      {"\x13", "a field has an unknown wire type"},
      {"\x00\x00"s, "a field has the number 0"},
      {"\x12\x7F", "a field is cut off"},
  };
  MadeProfile profile = {.samples = {{stack("a"), {1}}}, .time = 1};
  next(profile);
  for (const auto& [damage, cause] : cases) {
    profile.samples[0].values[0] += 2;
    const std::string good = encode(profile);
    EXPECT_TRUE(fails_with(stream.next(good + damage, scratch, /*restarted=*/true),
                           "at byte " + std::to_string(good.size()) + ": " + cause));
    EXPECT_EQ(next_bytes(good), (Samples{{"a", {2}}})) << cause;
  }
}

TEST_P(DeltaDamage, RefusesAProfileWithoutItsEssentials) {
  EXPECT_TRUE(fails_with(stream.next("", scratch), "the profile is empty"));
  EXPECT_TRUE(fails_with(stream.next(field(0x0A, ""), scratch), "at byte 2: the profile ends without a string table"));
  EXPECT_TRUE(fails_with(stream.next(field(0x32, ""), scratch), "at byte 2: the profile ends without a sample type"));
  EXPECT_TRUE(fails_with(stream.next(field(0x32, "x"), scratch), "at byte 2: the first string is not empty"));
}

TEST_P(DeltaDamage, ManyTypesAndManyEmptySamplesDoNotMultiply) {
  std::string bytes = field(0x32, "");
  for (int i = 0; i < 20000; ++i) bytes += field(0x0A, "") + sample("");
  EXPECT_TRUE(fails_with(stream.next(bytes, scratch), "a sample has 0 values"));
  EXPECT_LT(scratch.bytes(), 50 * bytes.size());
}

}  // namespace
}  // namespace ingle::testing

#include "formats/pprof_lazy.h"

#include <algorithm>
#include <random>

#include "base/protobuf.h"
#include "base/testing/results.h"
#include "formats/testing/lazy_comparison.h"

namespace ingle {
namespace {

using testing::compare_lazy_reading;
using testing::must;

// Small sound files, in the encodings of several profilers. So few things are drawn from that most stacks nearly
// repeat.
class FileMaker {
 public:
  explicit FileMaker(unsigned seed) : random_(seed) {}

  uint64_t below(uint64_t limit) { return random_() % limit; }

  std::string make() {
    id_step_ = below(2) == 0 ? 1 : uint64_t{1} << below(60);
    odd_ = below(4) == 0;
    const uint64_t columns = 1 + below(3);
    std::vector<std::pair<uint32_t, std::string>> records;
    for (uint64_t i = 0; i < columns; ++i) records.emplace_back(1, join({number(1, text()), number(2, text())}));
    for (uint64_t i = below(20); i > 0; --i) records.emplace_back(2, sample(columns));
    for (uint64_t i = 0; i < kItems; ++i) {
      records.emplace_back(3, join({number(1, id(i)), number(2, below(2)), number(3, 99), number(5, text())}));
      records.emplace_back(4, location(i));
      records.emplace_back(5, join({number(1, id(i)), number(2, text()), number(3, text()), number(4, text())}));
    }
    std::shuffle(records.begin(), records.end(), random_);
    std::string strings;
    for (const char* string : kStrings) strings += nested(6, string);
    std::string file;
    for (const auto& [field, content] : records) file += nested(field, content);
    return below(2) == 0 ? file + number(9, 1234) + strings : strings + file;
  }

 private:
  static constexpr uint64_t kItems = 5;
  static constexpr const char* kStrings[] = {"", "a", "b", "_ZN4shop3buyEv", "a", ""};

  static std::string number(uint32_t field, uint64_t value) {
    std::string out(1, static_cast<char>(field << 3));
    append_varint(out, value);
    return out;
  }

  static std::string nested(uint32_t field, std::string_view content) {
    std::string out(1, static_cast<char>(field << 3 | 2));
    append_sized_bytes(out, content);
    return out;
  }

  std::string join(std::vector<std::string> fields) {
    if (odd_ && below(8) == 0) {
      fields.push_back(number(15, 1));
      std::shuffle(fields.begin(), fields.end(), random_);
    }
    std::string out;
    for (const std::string& field : fields) out += field;
    return out;
  }

  uint64_t id(uint64_t item) const { return 1 + item * id_step_; }
  uint64_t text() { return below(std::size(kStrings)); }
  uint64_t any_number() { return random_() >> below(64); }

  template <class Draw>
  std::string repeated(uint32_t field, uint64_t count, Draw draw) {
    const bool packed = below(2) == 0;
    std::string out;
    for (; count > 0; --count) packed ? append_varint(out, draw()) : void(out += number(field, draw()));
    return packed ? nested(field, out) : out;
  }

  std::string sample(uint64_t columns) {
    std::vector<std::string> fields = {repeated(1, below(below(8) == 0 ? 150 : 3), [&] { return id(below(kItems)); }),
                                       repeated(2, columns, [&] { return any_number(); })};
    if (below(2) == 0) std::swap(fields[0], fields[1]);
    for (uint64_t i = below(3); i > 0; --i)
      fields.push_back(nested(3, join({number(1, text()), number(2, text()), number(3, below(2)), number(4, text())})));
    return join(fields);
  }

  std::string location(uint64_t item) {
    std::vector<std::string> fields = {number(1, id(item)), number(2, below(2) * id(below(2))), number(3, below(3))};
    for (uint64_t i = below(3); i > 0; --i)
      fields.push_back(nested(4, join({number(1, id(below(2))), number(2, below(2)), number(3, below(2))})));
    fields.push_back(number(5, below(2)));
    return join(fields);
  }

  std::mt19937_64 random_;
  uint64_t id_step_ = 1;
  bool odd_ = false;  // Some records have an unknown field, and the others in any order.
};

TEST(PprofLazy, AgreesWithTheGeneralReader) {
  FileMaker maker(1);
  for (int i = 0; i < 1000; ++i) {
    const std::string file = maker.make();
    must(read_pprof_lazily(file, {}));
    must(compare_lazy_reading(file, {}));
  }
}

TEST(PprofLazy, AgreesOnLimits) {
  FileMaker maker(2);
  for (int i = 0; i < 60; ++i) {
    const std::string file = maker.make();
    for (uint64_t limit = 1; limit < 60; ++limit) {
      must(compare_lazy_reading(file, {.max_profile_bytes = 3 * limit}));
      must(compare_lazy_reading(file, {.max_profile_frames = limit, .max_sample_types = 2}));
    }
  }
}

TEST(PprofLazy, AgreesOnDamagedFiles) {
  FileMaker maker(3);
  for (int i = 0; i < 300; ++i) {
    const std::string file = maker.make();
    must(compare_lazy_reading(file.substr(0, maker.below(file.size())), {}));
    for (int round = 0; round < 60; ++round) {
      std::string damaged = file;
      char& byte = damaged[maker.below(file.size())];
      byte = static_cast<char>(maker.below(2) == 0 ? maker.below(256) : byte ^ 1 << maker.below(8));
      must(compare_lazy_reading(damaged, {}));
    }
  }
}

}  // namespace
}  // namespace ingle

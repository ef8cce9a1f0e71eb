// usage: make_seeds FOLDER
// Writes the fuzzers' seeds to FOLDER/delta and FOLDER/pprof. They are small, because that makes every run fast.
#include <filesystem>
#include <fstream>
#include <iostream>

#include "base/gzip.h"
#include "collect/testing/scrapes.h"
#include "delta/testing/made_profile.h"

namespace ingle::testing {
namespace {

using Path = std::filesystem::path;

constexpr Encoding kOdd = {.numbering = Numbering::kWide,
                           .shuffle_fields = true,
                           .vary_packing = true,
                           .repeat_content = true,
                           .add_oddities = true};

MadeProfile heap(int64_t total) {
  const MadeLocation inlined = {{{{"f", "_f", "f.go", 1}, 200, 3}, {{"g"}, 2}}, 1, 0x400100};
  const MadeLocation bare = {.mapping = 2, .address = 0x400005, .folded = true};
  return {.types = {{"alloc_objects", "count"}, {"alloc_space", "bytes"}, {"f", "count"}, {"inuse_space", "bytes"}},
          .samples = {{{inlined, bare, inlined}, {total, total << 20, 1, 64}, {{"bytes", "", 64}}},
                      {{inlined, bare, inlined}, {1, 64, 0, 0}, {{"bytes", "", 64}}},
                      {{bare}, {300, 9000, 0, 0}, {{"f", "g"}, {"g", "", -1, "bytes"}}},
                      {{}, {0, 0, 0, -5}}},
          .mappings = {{.file = "f", .build_id = "g"}, {.offset = 4096, .file = "g"}},
          .time = total,
          .period_type = {"f", "bytes"},
          .comments = {"f", "g", "f"},
          .default_sample_type = "f",
          .drop_frames = "f",
          .keep_frames = "g",
          .doc_url = "f.go"};
}

// Stacks that end on either side of a block of frames.
MadeProfile contention(int64_t total) {
  MadeProfile profile = {.types = {{"contentions", "count"}, {"delay", "nanoseconds"}}, .duration = total};
  const std::vector<MadeLocation> frames = stack("a b c");
  for (const size_t depth : {1, 31, 32, 33, 130}) {
    MadeSample& sample = profile.samples.emplace_back(MadeSample{.values = {total, total << 50}});
    for (size_t i = 0; i < depth; ++i) sample.stack.push_back(frames[i * i % 5 % 3]);
  }
  return profile;
}

// Enough samples for one of them to fall or vanish with no restart.
MadeProfile crowd(int64_t first) {
  MadeProfile profile = {.samples = {{{}, {first}}}};
  for (int64_t i = 1; i <= 20; ++i) profile.samples.push_back({{}, {100}, {{.number = i}}});
  return profile;
}

MadeProfile huge_totals() { return {.samples = {{stack("a"), {INT64_MAX}}, {stack("b"), {INT64_MAX - 1}}}}; }

void save(const Path& file, std::string_view bytes) {
  std::filesystem::create_directories(file.parent_path());
  std::ofstream out(file, std::ios::binary);
  out.exceptions(std::ios::failbit | std::ios::badbit);
  out << bytes << std::flush;
}

void save_delta_seeds(const Path& folder) {
  const auto seed = [&](const char* name, const std::vector<Scrape>& all) { save(folder / name, join_scrapes(all)); };
  const Encoding long_ids = {.unused_locations = 126};
  seed("heap", {{encode(heap(100))}, {encode(heap(150))}});
  seed("odd-encoding", {{encode(heap(100), kOdd)}, {encode(heap(150), {.numbering = Numbering::kWithGaps})}});
  seed("deep-stacks", {{encode(contention(1))}, {encode(contention(2))}});
  seed("long-ids",
       {{encode(contention(1), long_ids), true}, {encode(contention(2))}, {encode(heap(1), long_ids), true}});
  seed("restarts", {{encode(crowd(900))}, {encode(crowd(1))}, {encode(crowd(2)), true}});
  seed("small-falls", {{encode(crowd(9))}, {encode(crowd(5))}, {encode(crowd(0))}, {encode(crowd(12))}});
  seed("huge-totals", {{encode(huge_totals())}, {encode(huge_totals(), kOdd)}});
  std::vector<Scrape> absence(delta::kRememberedProfiles + 3, {encode(crowd(0))});
  absence.front() = absence.back() = {encode(crowd(9))};
  seed("long-absence", absence);
}

void save_pprof_seeds(const Path& folder) {
  const std::string plain = encode(heap(100));
  const auto compress = [](std::string_view bytes) { return std::string(Gzip().compress(bytes)); };
  save(folder / "heap", plain);
  save(folder / "odd-encoding", encode(heap(100), kOdd));
  save(folder / "deep-stacks", encode(contention(1)));
  save(folder / "huge-totals", encode(huge_totals()));
  save(folder / "gzip", compress(plain));
  save(folder / "gzip-members", compress(plain.substr(0, 100)) + compress(plain.substr(100)));
}

}  // namespace
}  // namespace ingle::testing

int main(int argc, char** argv) try {
  if (argc != 2) throw std::invalid_argument("usage: make_seeds FOLDER");
  ingle::testing::save_delta_seeds(std::filesystem::path(argv[1]) / "delta");
  ingle::testing::save_pprof_seeds(std::filesystem::path(argv[1]) / "pprof");
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

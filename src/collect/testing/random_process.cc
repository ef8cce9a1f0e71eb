#include "collect/testing/random_process.h"

#include <algorithm>

namespace ingle::testing {
namespace {

void move_mapping(MadeProfile& profile, size_t mapping, uint64_t distance) {
  profile.mappings[mapping - 1].start += distance;
  profile.mappings[mapping - 1].limit += distance;
  for (MadeSample& sample : profile.samples) {
    for (MadeLocation& location : sample.stack) location.address += location.mapping == mapping ? distance : 0;
  }
}

}  // namespace

RandomProcess::RandomProcess(uint64_t seed) : random_(seed) {
  profile_.mappings = {
      {.build_id = word()}, {.file = word(), .build_id = word()}, {.offset = below(2), .file = word()}};
  profile_.comments.resize(below(4));
  for (std::string& comment : profile_.comments) comment = word();
  for (std::string* text :
       {&profile_.default_sample_type, &profile_.drop_frames, &profile_.keep_frames, &profile_.doc_url}) {
    *text = word();
  }
  for (int i = 0; i < 12; ++i) locations_.push_back(make_location());
  choose_types();
  start();
}

Scrape RandomProcess::scrape() {
  bool restarted = false;
  if (one_in(10)) {
    if (one_in(3)) profile_.mappings[0].build_id = word();
    if (one_in(3)) choose_types();
    start();
    restarted = one_in(2);
  }
  if (one_in(25)) ++profile_.period;
  grow();
  pass_time();
  MadeProfile shown = profile_;
  disturb(shown);
  return {encode(shown, choose_encoding()), restarted};
}

std::string RandomProcess::word() {
  const uint64_t choice = below(5);
  return choice == 4 ? std::string(150, 'w') : std::string(choice, 'a');
}

void RandomProcess::start() {
  profile_.samples.resize(one_in(8) ? below(3) : 25 + below(40));
  for (MadeSample& sample : profile_.samples) sample = make_sample();
}

void RandomProcess::choose_types() {
  profile_.types = {{"alloc_objects", "count"}, {"alloc_space", "bytes"}, {"inuse_objects", "count"},
                    {"inuse_space", "bytes"},   {"delay", "nanoseconds"}, {"delay", "count"}};
  if (one_in(2)) std::shuffle(profile_.types.begin(), profile_.types.end(), random_);
  profile_.types.resize(one_in(2) ? 2 + 2 * below(2) : 1 + below(6));
}

MadeLocation RandomProcess::make_location() {
  MadeLocation location = {.mapping = below(4), .address = one_in(3) ? 0 : 0x400000 + below(2), .folded = one_in(6)};
  location.lines.resize(below(3));
  for (MadeLine& line : location.lines) {
    line = {{word(), word(), word(), static_cast<int64_t>(below(2))},
            static_cast<int64_t>(below(3)) * 100 - 100,
            static_cast<int64_t>(below(2))};
  }
  return location;
}

MadeSample RandomProcess::make_sample() {
  MadeSample sample;
  sample.stack.resize(one_in(12) ? below(140) : below(5));
  for (MadeLocation& location : sample.stack) location = locations_[below(locations_.size())];
  sample.labels.resize(one_in(2) ? 0 : below(4));
  for (MadeLabel& label : sample.labels) {
    label = {word(), one_in(2) ? word() : "", static_cast<int64_t>(below(3)) - 1, one_in(2) ? word() : ""};
  }
  sample.values.resize(profile_.types.size());
  if (one_in(8)) return sample;
  for (int64_t& value : sample.values) value = static_cast<int64_t>(below(one_in(300) ? INT64_MAX / 2 : 20000));
  return sample;
}

void RandomProcess::grow() {
  for (uint64_t i = below(4); i > 0; --i) profile_.samples.push_back(make_sample());
  for (MadeSample& sample : profile_.samples) {
    for (int64_t& value : sample.values) value += one_in(5) ? static_cast<int64_t>(below(200)) : 0;
  }
}

void RandomProcess::pass_time() {
  if (!one_in(4)) profile_.time = one_in(8) ? 0 : profile_.time + static_cast<int64_t>(below(100)) - 15;
  profile_.duration += static_cast<int64_t>(below(100)) - 25;
}

// What one profile shows need not last until the next.
void RandomProcess::disturb(MadeProfile& shown) {
  std::shuffle(shown.samples.begin(), shown.samples.end(), random_);
  for (MadeSample& sample : shown.samples) std::shuffle(sample.labels.begin(), sample.labels.end(), random_);
  move_mapping(shown, 1 + below(3), below(3) << 40);
  if (shown.samples.size() < 5) return;
  if (one_in(3)) shown.samples[0].values.front() -= static_cast<int64_t>(below(300));
  if (one_in(10)) shown.samples[1].values.back() = -1;
  if (one_in(4)) shown.samples.resize(shown.samples.size() - 1 - below(2));
  if (one_in(30)) {
    shown.samples[0].values.back() = INT64_MAX;
    shown.samples.push_back(shown.samples[0]);
  }
}

Encoding RandomProcess::choose_encoding() {
  return {.seed = random_(),
          .numbering = one_in(2) ? Numbering::kInOrder : static_cast<Numbering>(below(4)),
          .unused_locations = one_in(3) ? 115 + below(15) : 0,
          .shuffle_fields = one_in(2),
          .vary_packing = one_in(2),
          .repeat_content = one_in(3),
          .add_oddities = one_in(3)};
}

}  // namespace ingle::testing

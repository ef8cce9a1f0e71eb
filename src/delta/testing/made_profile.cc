#include "delta/testing/made_profile.h"

#include <algorithm>
#include <map>
#include <queue>
#include <random>
#include <sstream>

#include "base/protobuf.h"

namespace ingle::testing {
namespace {

// The encoded fields of one message, with their numbers.
using Message = std::vector<std::pair<uint32_t, std::string>>;

// Writes fields, with the liberties that an Encoding allows.
class Wire {
 public:
  explicit Wire(const Encoding& encoding) : encoding_(encoding), random_(encoding.seed) {}

  std::mt19937_64& random() { return random_; }
  bool one_in(uint64_t n) { return random_() % n == 0; }

  void number(Message& message, uint32_t field, uint64_t value) {
    if (value != 0 || odd()) element(message, field, value);
  }

  // Protobuf keeps the last value of a field that is not a list.
  void last_number(Message& message, uint32_t field, uint64_t value) {
    if (value != 0 && odd()) element(message, field, 0);
    number(message, field, value);
  }

  void bytes(Message& message, uint32_t field, const std::string& value) {
    message.emplace_back(field, tag(field, WireType::kBytes) + varint(value.size()) + value);
  }

  void nested(Message& message, uint32_t field, Message inner) { bytes(message, field, finish(std::move(inner))); }

  void list(Message& message, uint32_t field, std::span<const uint64_t> values) {
    while (!values.empty()) {
      const size_t count = encoding_.vary_packing && one_in(2) ? random_() % (values.size() + 1) : values.size();
      if (encoding_.vary_packing ? one_in(3) : count <= 2) {
        for (const uint64_t value : values.first(count)) element(message, field, value);
      } else {
        std::string packed;
        for (const uint64_t value : values.first(count)) packed += varint(value);
        bytes(message, field, packed);
      }
      values = values.subspan(count);
    }
  }

  std::string finish(Message message) {
    if (odd()) add_unknown_fields(message);
    if (encoding_.shuffle_fields) shuffle(message);
    std::string out;
    for (const auto& [field, encoded] : message) out += encoded;
    return out;
  }

 private:
  bool odd() { return encoding_.add_oddities && one_in(16); }

  std::string varint(uint64_t value) {
    std::string out;
    append_varint(out, value);
    for (uint64_t padding = odd() ? random_() % 10 : 0; padding > 0 && out.size() < kMaxVarintBytes; --padding) {
      out.back() = static_cast<char>(out.back() | 0x80);
      out.push_back('\0');
    }
    return out;
  }

  std::string tag(uint32_t field, WireType type) { return varint(field * 8 + static_cast<uint32_t>(type)); }

  void element(Message& message, uint32_t field, uint64_t value) {
    message.emplace_back(field, tag(field, WireType::kVarint) + varint(value));
  }

  void add_unknown_fields(Message& message) {
    element(message, 16, random_());
    bytes(message, 33, "unknown");
    message.emplace_back(1000, tag(1000, WireType::kFixed64) + "12345678" + tag(1001, WireType::kFixed32) + "1234");
  }

  // Fields of one number keep their order, which has meaning.
  void shuffle(Message& message) {
    std::map<uint32_t, std::queue<std::string>> waiting;
    for (const auto& [field, encoded] : message) waiting[field].push(encoded);
    std::shuffle(message.begin(), message.end(), random_);
    for (auto& [field, encoded] : message) {
      encoded = waiting[field].front();
      waiting[field].pop();
    }
  }

  const Encoding& encoding_;
  std::mt19937_64 random_;
};

class Encoder {
 public:
  explicit Encoder(const Encoding& encoding) : encoding_(encoding), wire_(encoding) {}

  std::string encode(const MadeProfile& profile) {
    wire_.bytes(strings_, 6, "");
    texts_[""] = 0;
    add_header(profile);
    for (const MadeMapping& mapping : profile.mappings) add_mapping(mapping);
    for (size_t i = 0; i < encoding_.unused_locations; ++i) location({.address = ~i});
    for (const MadeSample& sample : profile.samples) add_sample(sample);
    top_.insert(top_.end(), strings_.begin(), strings_.end());
    return wire_.finish(std::move(top_));
  }

 private:
  void add_header(const MadeProfile& profile) {
    for (const delta::SampleType& type : profile.types) add_value_type(1, type);
    wire_.number(top_, 7, text(profile.drop_frames));
    wire_.number(top_, 8, text(profile.keep_frames));
    wire_.last_number(top_, 9, profile.time);
    wire_.last_number(top_, 10, profile.duration);
    add_value_type(11, profile.period_type);
    wire_.last_number(top_, 12, profile.period);
    std::vector<uint64_t> comments(profile.comments.size());
    for (size_t i = 0; i < comments.size(); ++i) comments[i] = text(profile.comments[i]);
    wire_.list(top_, 13, comments);
    wire_.number(top_, 14, text(profile.default_sample_type));
    wire_.number(top_, 15, text(profile.doc_url));
  }

  void add_value_type(uint32_t field, const delta::SampleType& type) {
    wire_.nested(top_, field, numbers({text(type.type), text(type.unit)}));
  }

  void add_mapping(const MadeMapping& it) {
    const uint64_t id = mapping_ids_.emplace_back(make_id(mapping_ids_.size()));
    wire_.nested(top_, 3, numbers({id, it.start, it.limit, it.offset, text(it.file), text(it.build_id), 1}));
  }

  void add_sample(const MadeSample& sample) {
    std::vector<uint64_t> ids(sample.stack.size());
    for (size_t i = 0; i < ids.size(); ++i) ids[i] = location(sample.stack[i]);
    Message message;
    wire_.list(message, 2, std::vector<uint64_t>(sample.values.begin(), sample.values.end()));
    wire_.list(message, 1, ids);
    for (const MadeLabel& it : sample.labels) {
      wire_.nested(message, 3, numbers({text(it.key), text(it.text), static_cast<uint64_t>(it.number), text(it.unit)}));
    }
    wire_.nested(top_, 2, std::move(message));
  }

  uint64_t location(const MadeLocation& it) {
    if (is_listed(locations_, it)) return locations_[it];
    const uint64_t id = locations_[it] = make_id(++location_count_);
    Message message = numbers({id, mapping_ids_[it.mapping], it.address});
    for (const MadeLine& line : it.lines) {
      wire_.nested(
          message, 4,
          numbers({function(line.function), static_cast<uint64_t>(line.line), static_cast<uint64_t>(line.column)}));
    }
    wire_.number(message, 5, it.folded ? 1 : 0);
    wire_.nested(top_, 4, std::move(message));
    return id;
  }

  uint64_t function(const MadeFunction& it) {
    if (is_listed(functions_, it)) return functions_[it];
    const uint64_t id = functions_[it] = make_id(++function_count_);
    wire_.nested(
        top_, 5,
        numbers({id, text(it.name), text(it.system_name), text(it.file), static_cast<uint64_t>(it.start_line)}));
    return id;
  }

  uint64_t text(const std::string& it) {
    if (is_listed(texts_, it)) return texts_[it];
    wire_.bytes(strings_, 6, it);
    return texts_[it] = strings_.size() - 1;
  }

  template <class Item>
  bool is_listed(const std::map<Item, uint64_t>& table, const Item& item) {
    return table.contains(item) && !(encoding_.repeat_content && wire_.one_in(8));
  }

  // Each numbering gives different ids for different positions, and never 0.
  uint64_t make_id(uint64_t position) const {
    const uint64_t twist = encoding_.seed % 15 + 1;
    if (encoding_.numbering == Numbering::kShuffled) return ((position - 1) ^ twist) + 1;
    if (encoding_.numbering == Numbering::kWithGaps) return position < twist ? position : 3 * position;
    if (encoding_.numbering == Numbering::kWide) return position * (0x9E3779B97F4A7C15 + 2 * encoding_.seed);
    return position;
  }

  // A message whose fields 1, 2, 3... hold `values`.
  Message numbers(std::initializer_list<uint64_t> values) {
    Message message;
    uint32_t field = 0;
    for (const uint64_t value : values) wire_.last_number(message, ++field, value);
    return message;
  }

  const Encoding& encoding_;
  Wire wire_;
  Message top_;
  Message strings_;
  std::map<std::string, uint64_t> texts_;
  std::map<MadeFunction, uint64_t> functions_;
  std::map<MadeLocation, uint64_t> locations_;
  std::vector<uint64_t> mapping_ids_ = {0};
  uint64_t function_count_ = 0;
  uint64_t location_count_ = 0;
};

}  // namespace

std::vector<MadeLocation> stack(std::string_view names) {
  std::vector<MadeLocation> locations;
  std::istringstream words{std::string(names)};
  for (std::string name; words >> name;) locations.emplace_back().lines.emplace_back().function.name = name;
  return locations;
}

std::string encode(const MadeProfile& profile, const Encoding& encoding) { return Encoder(encoding).encode(profile); }

}  // namespace ingle::testing

#include "formats/otlp/message.h"

#include <fmt/core.h>

#include "formats/otlp/fields.h"
#include "formats/otlp/samples.h"

namespace ingle::otlp {
namespace {

// Whether any field of the message is this one.
bool has_field(std::string_view message, uint8_t field, WireType type) {
  for (Fields in(message); in.more(); in.skip(0)) {
    if (in.take(field, type)) return true;
  }
  return false;
}

class Parser {
 public:
  explicit Parser(std::string_view bytes) {
    const auto copy = std::make_shared<std::string>();
    copy->reserve(bytes.size() + Fields::kSlack);
    copy->append(bytes).append(Fields::kSlack, '\0');
    bytes_ = {copy->data(), bytes.size()};
    dictionary_->message = copy;
  }

  Result<Message> parse(std::optional<Layout> layout) && {
    INGLE_TRY(split());
    for (const std::string_view resource : resources_) INGLE_TRY(read_resource(resource));
    INGLE_TRY(read_dictionary(dictionary_bytes_.value_or(bytes_.substr(0, 0)), *dictionary_));
    out_.dictionary = dictionary_;
    if (!layout) {
      INGLE_ASSIGN(layout, find_layout(out_, hint_));
    }
    out_.layout = *layout;
    return std::move(out_);
  }

 private:
  Status split() {
    bool has_others = false;
    for (Fields in(bytes_); !in.finished();) {
      const std::string_view rest = in.rest();
      if (in.take(1, WireType::kBytes)) {
        resources_.push_back(in.bytes());
      } else if (in.take(2, WireType::kBytes)) {
        // Two messages that were joined decode as one, whose indexes would all lead into the first dictionary.
        if (dictionary_bytes_) return has_two_dictionaries();
        dictionary_bytes_ = in.bytes();
      } else {
        has_others = in.skip(2);
      }
      if (!in.whole()) return dictionary_->damaged(rest, "the message");
    }
    if (has_others && has_field(bytes_, 6, WireType::kBytes)) return tables_at_top();
    if (has_others && resources_.empty()) return fail(Fault::kBadInput, "the message has none of OTLP's fields");
    return {};
  }

  Failure has_two_dictionaries() const {
    if (has_field(bytes_, 6, WireType::kBytes)) return tables_at_top();
    return fail(Fault::kBadInput, "a second message is appended to the first; give each on its own");
  }

  // Field 6 is the strings, in both.
  static Failure tables_at_top() {
    return fail(Fault::kBadInput, "this is pprof, which goes to /ingest, or else " + too_old("1.6").value().message);
  }

  // A ResourceProfiles and a ScopeProfiles are both a description in field 1, and a list in field 2.
  Status split_level(std::string_view bytes, std::string_view& description,
                     std::vector<std::string_view>& items) const {
    Fields in(bytes);
    while (in.more()) {
      in.take(2, WireType::kBytes) ? items.push_back(in.bytes()) : void(in.take_bytes(1, description) || in.skip(2));
    }
    return in.finished() ? Status() : dictionary_->damaged(bytes, "a list of profiles");
  }

  Status read_resource(std::string_view bytes) {
    Record shared;
    std::vector<std::string_view> scopes;
    INGLE_TRY(split_level(bytes, shared.resource, scopes));
    note_indexed_keys(shared.resource);
    for (const std::string_view scope : scopes) {
      std::vector<std::string_view> profiles;
      shared.scope = {};
      shared.owner = out_.records.size();
      INGLE_TRY(split_level(scope, shared.scope, profiles));
      if (out_.records.size() + profiles.size() > kMostRecords)
        return fail(Fault::kTooLarge, fmt::format("the message has more than {} profiles", kMostRecords));
      for (const std::string_view profile : profiles)
        INGLE_TRY(read_record(profile, out_.records.emplace_back(shared)));
    }
    return {};
  }

  void note_indexed_keys(std::string_view resource) {
    Fields in(resource);
    for (std::string_view pair; in.take_bytes(1, pair);) {
      if (has_field(pair, 3, WireType::kVarint)) hint_ = Layout::kAttributesFirst;
    }
  }

  Status read_record(std::string_view bytes, Record& record) {
    if (!dictionary_bytes_ && !bytes.empty()) {
      return fail(Fault::kBadInput,
                  "the message has no dictionary: it is cut off, or of another signal than profiles, "
                  "or else " +
                      too_old("1.5 or older").value().message);
    }
    record.bytes = bytes;
    Tail tail;
    Fields in(bytes);
    while (in.more()) {
      if (in.take(2, WireType::kBytes)) {
        in.bytes();
        ++record.sample_count;
      } else if (!take_head(in, record) && !take_tail(in, record, tail)) {
        in.skip(6);
      }
    }
    if (!in.finished()) return is_of_1_7(bytes) ? too_old("1.7") : dictionary_->damaged(bytes, "a profile");
    // Field 11 is the attributes from 1.9 on. In 1.8 it is the original payload, which comes with a format in field 10.
    if (tail.has_tenth && !tail.has_ninth) return {};
    record.attributes.insert(record.attributes.end(), tail.eleventh.begin(), tail.eleventh.end());
    for (const std::string_view packed : tail.eleventh_packed) {
      Fields numbers(packed);
      while (numbers.more()) record.attributes.push_back(numbers.varint());
      if (!numbers.finished()) return dictionary_->damaged(packed, "a profile");
    }
    return {};
  }

  // Its location indices, time, duration and period type each have another form than these fields have since.
  static bool is_of_1_7(std::string_view profile) {
    return has_field(profile, 3, WireType::kBytes) || has_field(profile, 3, WireType::kVarint) ||
           has_field(profile, 5, WireType::kVarint) || has_field(profile, 6, WireType::kBytes);
  }

  bool take_head(Fields& in, Record& record) {
    return take_value_type(in, 1, record.type, record) || in.take_fixed64(3, record.time) ||
           in.take_number(4, record.duration) || take_value_type(in, 5, record.period_type, record) ||
           in.take_number(6, record.period);
  }

  bool take_value_type(Fields& outer, uint8_t field, pprof::ValueType& type, Record& record) {
    constexpr uint64_t kCumulative = 2;
    if (!outer.take(field, WireType::kBytes)) return false;
    uint64_t temporality = 0;
    Fields in(outer.bytes());
    while (in.more())
      in.take_number(1, type.type) || in.take_number(2, type.unit) || in.take_number(3, temporality) || in.skip(2);
    if (!in.finished()) outer.give_up();
    if (temporality != 0) hint_ = Layout::kValuesFirst;
    if (field == 1) record.is_cumulative = temporality == kCumulative;
    return true;
  }

  // Release 1.9 took out field 7, and moved those after it down by one.
  struct Tail {
    bool has_ninth = false;  // As bytes, like the tenth.
    bool has_tenth = false;
    std::vector<uint64_t> eleventh;
    std::vector<std::string_view> eleventh_packed;
  };

  bool take_tail(Fields& in, Record& record, Tail& tail) {
    std::string_view bytes;
    if (in.take_bytes(9, bytes)) return tail.has_ninth = true;
    if (in.take_bytes(10, bytes)) return tail.has_tenth = true;
    if (in.take_bytes(11, bytes)) {
      tail.eleventh_packed.push_back(bytes);
      return true;
    }
    if (in.append_numbers(11, tail.eleventh)) return true;
    if (!in.take_bytes(8, bytes) && !in.append_numbers(12, record.attributes)) return false;
    hint_ = Layout::kValuesFirst;
    return true;
  }

  std::string_view bytes_;
  std::shared_ptr<Dictionary> dictionary_ = std::make_shared<Dictionary>();
  std::optional<std::string_view> dictionary_bytes_;
  std::vector<std::string_view> resources_;
  std::optional<Layout> hint_;  // From a field that only one of them has.
  Message out_;
};

}  // namespace

Failure too_old(std::string_view release) {
  return fail(Fault::kBadInput,
              fmt::format("the profiles are in the layout of OTLP {}, which has no table of stacks; upgrade the sender "
                          "to OTLP 1.8 or later",
                          release));
}

Result<Message> parse(std::string_view bytes, std::optional<Layout> layout) { return Parser(bytes).parse(layout); }

}  // namespace ingle::otlp

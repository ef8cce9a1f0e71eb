// A list is usually packed, and a link never is, so the first sample mostly fits one layout only. Where lists are not
// packed, or samples have field 2 alone, both layouts decode, and the rules of the schema have to tell them apart.
#include "formats/otlp/samples.h"

#include <algorithm>

namespace ingle::otlp {
namespace {

// So many samples against one layout, and none against the other, leave no doubt.
constexpr size_t kEnoughFaults = 16;
constexpr size_t kMostComparedKeys = 8;

// The samples as one layout has them.
class Reading {
 public:
  Reading(const Message& message, Layout layout)
      : message_(message), dictionary_(*message.dictionary), layout_(layout) {}

  // False if the sample cannot be in this layout.
  bool add(std::string_view record) {
    const bool fits = sample_.read(record, layout_);
    if (!fits || !sample_.is_well_formed() || sample_.link >= dictionary_.links.size() || !has_likely_attributes())
      ++faults_;
    return fits;
  }

  size_t faults() const { return faults_; }

  // Of the last sample.
  bool has_only_stack_and_times() const {
    return sample_.values == 0 && sample_.link == 0 && sample_.attributes.empty();
  }

  // Whether each attribute and link of the dictionary has a user. Only for a reading with no faults.
  bool uses_whole_dictionary() {
    std::vector<bool> attributes(dictionary_.attributes.size());
    std::vector<bool> links(dictionary_.links.size());
    for (size_t i = 0; i < attributes.size(); ++i) attributes[i] = i == 0 || dictionary_.attributes[i].describes_code;
    links[0] = true;
    for (const Record& record : message_.records) {
      for (const uint64_t index : record.attributes) attributes[index < attributes.size() ? index : 0] = true;
      for_each_sample(record, [&](std::string_view bytes) {
        sample_.read(bytes, layout_);
        for (const uint64_t index : sample_.attributes) attributes[index] = true;
        links[sample_.link] = true;
        return true;
      });
    }
    const auto all = [](const std::vector<bool>& used) {
      return std::find(used.begin(), used.end(), false) == used.end();
    };
    return all(attributes) && all(links);
  }

 private:
  // They exist, describe no code, and differ in their keys.
  bool has_likely_attributes() const {
    const std::vector<uint64_t>& indexes = sample_.attributes;
    for (size_t i = 0; i < indexes.size(); ++i) {
      if (indexes[i] >= dictionary_.attributes.size()) return false;
      const Attribute& attribute = dictionary_.attributes[indexes[i]];
      if (attribute.key.empty() || attribute.describes_code) return false;
      for (size_t earlier = 0; earlier < std::min(i, kMostComparedKeys); ++earlier) {
        if (dictionary_.attributes[indexes[earlier]].key.data() == attribute.key.data()) return false;
      }
    }
    return true;
  }

  const Message& message_;
  const Dictionary& dictionary_;
  Layout layout_;
  SampleFields sample_;
  size_t faults_ = 0;
};

Failure cannot_tell(std::string_view cause) {
  return fail(Fault::kBadInput,
              "OTLP 1.8 and 1.9 number the fields of a sample otherwise than 1.10 and 1.11, and these samples " +
                  std::string(cause) + "; send them as JSON, or name the release in the URL, as in ?layout=1.10");
}

}  // namespace

Result<Layout> find_layout(const Message& message, std::optional<Layout> hint) {
  Reading older(message, Layout::kValuesFirst);
  Reading newer(message, Layout::kAttributesFirst);
  std::optional<Layout> sure;
  bool differ = false;
  const auto weigh = [&](std::string_view sample) {
    const bool fits_older = older.add(sample);
    const bool fits_newer = newer.add(sample);
    differ = differ || (fits_older && !older.has_only_stack_and_times());
    if (fits_older != fits_newer) {
      sure = fits_older ? Layout::kValuesFirst : Layout::kAttributesFirst;
    } else if (std::min(older.faults(), newer.faults()) == 0 && older.faults() + newer.faults() >= kEnoughFaults) {
      sure = older.faults() == 0 ? Layout::kValuesFirst : Layout::kAttributesFirst;
    }
    return !sure;
  };
  for (const Record& record : message.records) {
    if (!for_each_sample(record, weigh)) return *sure;
  }
  if (!differ) return Layout::kAttributesFirst;
  if (2 * older.faults() < newer.faults()) return Layout::kValuesFirst;
  if (2 * newer.faults() < older.faults()) return Layout::kAttributesFirst;
  if (hint) return *hint;
  if (older.faults() > 0) return cannot_tell("break the rules of both");
  const bool older_is_tight = older.uses_whole_dictionary();
  if (older_is_tight == newer.uses_whole_dictionary()) return cannot_tell("make sense in both, with other values");
  return older_is_tight ? Layout::kValuesFirst : Layout::kAttributesFirst;
}

}  // namespace ingle::otlp

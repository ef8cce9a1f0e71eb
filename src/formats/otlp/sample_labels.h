#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "formats/otlp/parts.h"
#include "formats/otlp/samples.h"
#include "profile/sample_builder.h"

namespace ingle::otlp {

// Takes text out of the budget. Once it has failed, nothing is left.
Status spend_text(Budget& budget, uint64_t bytes, const Limits& limits);

// The labels of a record's resource and scope.
Result<Labels> process_labels(const Record& record, const Dictionary& dictionary, const Limits& limits, Budget& budget);

// Numbers the label sets of samples by their indexes, so that each is read once.
class SampleLabels {
 public:
  struct Id {
    LabelSetId set{};
    uint32_t service = 0;  // In services().

    bool operator==(const Id&) const = default;
  };

  // `common` are the attributes of the profile, which all its samples get.
  SampleLabels(const Dictionary& dictionary, const Labels& process, std::span<const uint64_t> common,
               const Limits& limits, Budget& budget);

  // Spoils the sample's attributes. After nothing, error() says why.
  std::optional<Id> of(SampleFields& sample) {
    if (sample.attributes.empty() && sample.link == 0 && plain_) return plain_;
    return look_up(sample);
  }

  const Error& error() const { return error_; }

  // The first is the resource's own, and may be empty. A profiler of a whole machine may name others on its samples.
  const std::vector<std::string>& services() const { return services_; }

  std::vector<LabelSet> take_sets() &&;

 private:
  std::optional<Id> look_up(SampleFields& sample);
  Result<Id> read(std::span<const uint64_t> attributes, uint64_t link);
  Status add_attributes(std::span<const uint64_t> indexes, LabelSet& set);
  uint32_t take_service(LabelSet& set);

  const Dictionary& dictionary_;
  std::span<const uint64_t> common_;
  const Limits& limits_;
  Budget& budget_;
  SampleBuilder sets_;
  DigestTable<Id> known_;
  std::optional<Id> plain_;  // Of a sample with no attributes and no link.
  std::vector<std::string> services_;
  std::map<std::string, uint32_t> service_ids_;
  Error error_{};
};

}  // namespace ingle::otlp

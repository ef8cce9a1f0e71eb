#include "formats/pprof_lazy.h"

#include "formats/pprof_convert.h"
#include "formats/pprof_digest.h"
#include "symbols/demangle.h"

namespace ingle {
namespace {

class PprofStacks : public LazyStacks {
 public:
  PprofStacks(std::unique_ptr<std::string> bytes, pprof::Message message)
      : bytes_(std::move(bytes)), digested_(std::move(message), pprof::DigestedMessage::Identity::kLines) {}

  const pprof::Message& message() const { return digested_.message; }

  std::span<const Digest128> stack_digests() const override { return digested_.samples; }
  std::span<const Digest128> place_digests() const override { return digested_.locations; }
  std::span<const Place> places_of(size_t sample) const override {
    return message().stack_of(message().samples[sample]);
  }

  // The frames are strung into one stack, since it is profiles that get demangled.
  Spelling spell(std::span<const Place> places) const override {
    ProfileBuilder builder;
    pprof::Converter converter(message(), builder);
    Spelling spelling;
    for (const Place place : places) spelling.ends.push_back(converter.append_frames(place, spelling.frames).end);
    NodeId node = kRoot;
    for (const FrameId frame : spelling.frames) node = builder.tree().child(node, frame);
    builder.samples().row({node});

    const Profile named = with_demangled_names(std::move(builder).finish());
    spelling.tree = named.tree;
    node = named.samples[0].node;
    for (auto frame = spelling.frames.rbegin(); frame != spelling.frames.rend();
         ++frame, node = named.tree.node(node).parent) {
      *frame = named.tree.node(node).frame;
    }
    return spelling;
  }

 private:
  std::unique_ptr<std::string> bytes_;  // The message's strings lie in it.
  pprof::DigestedMessage digested_;
};

Profile without_stacks(const pprof::Message& message) {
  ProfileBuilder builder;
  pprof::add_header(message, builder.samples());
  pprof::Converter converter(message, builder);
  std::vector<Sample> samples;
  samples.reserve(message.samples.size());
  for (const pprof::Sample& sample : message.samples)
    samples.push_back({kRoot, converter.add_labels(message.labels_of(sample))});

  Profile profile = std::move(builder).finish();
  profile.samples = std::move(samples);
  for (size_t column = 0; column < profile.columns.size(); ++column) {
    auto& values = profile.columns[column].values.emplace<std::vector<int64_t>>(profile.samples.size());
    for (size_t row = 0; row < values.size(); ++row) values[row] = message.values_of(message.samples[row])[column];
  }
  return profile;
}

}  // namespace

Result<LazyProfile> read_pprof_lazily(std::string_view bytes, const Limits& limits) {
  auto copy = std::make_unique<std::string>(bytes);
  INGLE_ASSIGN(pprof::Message message, pprof::parse_within(*copy, limits));
  const auto stacks = std::make_shared<PprofStacks>(std::move(copy), std::move(message));
  return LazyProfile{without_stacks(stacks->message()), stacks};
}

}  // namespace ingle

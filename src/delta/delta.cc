// One step of a stream: index and check the profile, subtract, write, and only then change the stream's state.
#include "delta/delta.h"

#include <chrono>
#include <optional>

#include "delta/header.h"
#include "delta/history.h"
#include "delta/output.h"
#include "delta/samples.h"

namespace ingle::delta {
namespace {

const SamplePath& choose(Path path) {
  if (path == Path::kPortable) return portable_path();
  for (const SamplePath* vector_path : {avx2_path(), neon_path()}) {
    if (vector_path != nullptr) return *vector_path;
  }
  return portable_path();
}

// Differs between streams and runs, so that no pair of stacks collides everywhere. The output does not depend on it.
uint64_t make_seed(const void* stream) {
  const auto now = static_cast<uint64_t>(std::chrono::steady_clock::now().time_since_epoch().count());
  return absorb({now, reinterpret_cast<uintptr_t>(stream)}, {}).low;
}

// What a stream remembers of a profile, apart from its samples.
struct Summary {
  Key shape;
  size_t columns;
  std::optional<Key> build_id;
  Times times;

  bool has_shape_of(const Summary& other) const { return shape == other.shape && columns == other.columns; }
  bool has_other_binary_than(const Summary& other) const {
    return build_id && other.build_id && *build_id != *other.build_id;
  }
};

}  // namespace

struct Scratch::Parts {
  Layout layout;
  Strings strings;
  Header header;
  Tables tables;
  Labels labels;
  Rows rows;
  Buffer<Frame> frames;
  Buffer<Key*> owners;
  Subtraction subtraction;
  Output output;

  Samples samples() { return {layout, tables, strings, labels, rows, frames, owners}; }

  Result<Summary> read_all_but_samples(std::string_view profile, const Options& options, uint64_t seed) {
    INGLE_TRY(layout.scan(profile));
    INGLE_TRY(strings.read(layout, seed));
    INGLE_TRY(header.read(layout, strings, options.cumulative));
    INGLE_TRY(tables.read(layout, strings, seed));
    Summary summary = {.shape = header.shape(), .columns = header.columns(), .times = header.times()};
    if (!strings.is_empty(tables.build_id())) summary.build_id = strings.key(tables.build_id());
    return summary;
  }

  Status read_samples(const SamplePath& path, size_t spare_rows) {
    // A value takes a byte at least. If the input cannot hold them all, reading fails before the rows run out.
    const size_t count = std::min(layout.samples().size(), layout.input_size() / header.columns() + 1);
    rows.reset(count, header.columns(), spare_rows);
    labels.reset();
    INGLE_TRY(path.read(samples()));
    if (const std::optional<size_t> row = rows.merge()) {
      return broken(layout.samples()[*row].start, "the samples with this stack and labels add up to over 64 bits");
    }
    return {};
  }
};

Scratch::Scratch() : parts_(std::make_unique<Parts>()) {}
Scratch::Scratch(Scratch&&) noexcept = default;
Scratch& Scratch::operator=(Scratch&&) noexcept = default;
Scratch::~Scratch() = default;

size_t Scratch::bytes() const {
  const Parts& p = *parts_;
  return sizeof p + p.layout.bytes() + p.strings.bytes() + p.header.bytes() + p.tables.bytes() + p.rows.bytes() +
         p.frames.bytes() + p.owners.bytes() + p.subtraction.bytes() + p.output.bytes();
}

struct Stream::State {
  explicit State(Options given) : options(std::move(given)), path(choose(options.path)), seed(make_seed(this)) {}

  // What the profile is, as far as can be told without its samples.
  Outcome expect(const Summary& current, bool restarted) const {
    if (!previous) return Outcome::kBaseline;
    if (restarted || current.has_other_binary_than(*previous)) return Outcome::kRestart;
    return current.has_shape_of(*previous) ? Outcome::kDelta : Outcome::kBaseline;
  }

  const Options options;
  const SamplePath& path;
  const uint64_t seed;
  std::optional<Summary> previous;
  History history;
};

Stream::Stream(Options options) : state_(std::make_unique<State>(std::move(options))) {}
Stream::Stream(Stream&&) noexcept = default;
Stream& Stream::operator=(Stream&&) noexcept = default;
Stream::~Stream() = default;

Result<Step> Stream::next(std::string_view uncompressed_pprof, Scratch& scratch, bool restarted) {
  State& state = *state_;
  Scratch::Parts& parts = *scratch.parts_;
  INGLE_ASSIGN(const Summary current, parts.read_all_but_samples(uncompressed_pprof, state.options, state.seed));
  Step step = {.outcome = state.expect(current, restarted)};
  INGLE_TRY(parts.read_samples(state.path, step.outcome == Outcome::kDelta ? state.history.spare_rows() : 0));

  Subtraction& subtraction = parts.subtraction;
  subtraction.start(parts.rows, parts.header.cumulative_columns());
  if (step.outcome == Outcome::kDelta && !subtraction.match(state.history)) step.outcome = Outcome::kRestart;
  subtraction.subtract();
  if (step.outcome != Outcome::kBaseline) {
    const int64_t duration = time_between(state.previous->times, current.times);
    step.profile = parts.output.write(state.path, parts.samples(), subtraction.changed_rows(), parts.header, duration);
    step.clamped_values = subtraction.clamped_values();
  }
  subtraction.save(state.history);
  state.previous = current;
  return step;
}

size_t Stream::state_bytes() const {
  return sizeof(State) + bytes_of(state_->options.cumulative) + state_->history.bytes();
}

std::string_view best_path_name() { return choose(Path::kBest).name; }

}  // namespace ingle::delta

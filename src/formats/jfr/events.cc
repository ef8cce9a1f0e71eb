#include "formats/jfr/events.h"

#include <algorithm>
#include <initializer_list>
#include <memory>

#include "formats/sample_type_limit.h"

namespace ingle::jfr {
namespace {

// How an event adds to the usual sample types.
enum class Meaning {
  kNone,
  kSample,          // Of CPU or of wall time, by the settings and the thread's state.
  kCpuSample,       // Each stands for `weight` periods.
  kWallSample,      // Likewise.
  kTimedSample,     // States the CPU time that it stands for.
  kNewBuffer,       // An object for which a new allocation buffer was taken stands for the whole buffer.
  kAllocation,      // Of `weight` objects of one size.
  kAllocatedBytes,  // Since the thread's last sample.
  kLiveObject,
  kContention,
  kPark,  // async-profiler records only waits for locks; the JDK also threads with nothing to do.
  kOldObject,
};

struct KnownEvent {
  std::string_view name;
  Meaning meaning = Meaning::kNone;
  int rank = 1;  // As in Measure.
};

constexpr auto kKnownEvents = std::to_array<KnownEvent>({
    {"jdk.ExecutionSample", Meaning::kSample},
    {"profiler.WallClockSample", Meaning::kSample},
    {"datadog.ExecutionSample", Meaning::kCpuSample, 2},
    {"datadog.MethodSample", Meaning::kWallSample, 2},
    {"jdk.CPUTimeSample", Meaning::kTimedSample, 3},
    {"jdk.ObjectAllocationSample", Meaning::kAllocatedBytes},
    {"jdk.ObjectAllocationInNewTLAB", Meaning::kNewBuffer, 2},
    {"jdk.ObjectAllocationOutsideTLAB", Meaning::kAllocation, 2},
    {"datadog.ObjectSample", Meaning::kAllocation, 3},
    {"profiler.LiveObject", Meaning::kLiveObject},
    {"datadog.HeapLiveObject", Meaning::kLiveObject, 2},
    {"jdk.JavaMonitorEnter", Meaning::kContention},
    {"profiler.NativeLock", Meaning::kContention},
    {"jdk.ThreadPark", Meaning::kPark},
    {"jdk.OldObjectSample", Meaning::kOldObject},
});

KnownEvent look_up(std::string_view name) {
  for (const KnownEvent& known : kKnownEvents) {
    if (known.name == name) return known;
  }
  return {};
}

// The unit of a field whose sum means something, or nothing.
std::string_view weight_unit(const Field& field) {
  if (field.is_array || field.encoding >= Encoding::kString) return {};
  if (field.unit == Unit::kBytes) return field.name == "lastKnownHeapUsage" ? "" : "bytes";
  if (field.unit != Unit::kNone) return field.name == "duration" || field.name == "samplingPeriod" ? "nanoseconds" : "";
  return field.name == "weight" || field.name == "samples" ? "count" : "";
}

enum class ThreadState { kUnstated, kRunning, kWaiting };

// Reads the events of one class in one chunk.
class EventReader {
 public:
  EventReader(Chunk& chunk, const Type& type, const Sampling& sampling, Stacks& stacks, EventTally& tally)
      : chunk_(chunk), type_(type), sampling_(sampling), stacks_(stacks), tally_(tally), known_(look_up(type.name)) {
    tally_.is_wanted = tally_.is_wanted || known_.meaning != Meaning::kNone;
    ++tally_.chunks;
    add_own_measures();
    add_usual_measures();
  }

  void read(Stream& in) {
    chunk_.read(in, type_, std::span(values_).first(needed_));
    if (in.failed()) return;
    const NodeId node = stacks_.node(stack_);
    tally_.is_wanted = tally_.is_wanted || stack_.bits != 0;
    ++tally_.events;
    const ContextIds ids{context_.bits,   span_.bits,       root_span_.bits,
                         span_name_.bits, trace_high_.bits, trace_low_.bits};
    row_ = tally_.row({node, stacks_.labels(thread_, subject_, ids)});
    add(0, int64_t{1});
    for (const auto& [field, measure] : weights_) add(measure, weight_of(values_[field]));
    add_usual();
  }

 private:
  // Where read() will leave the first of these fields that the class has.
  const Value& bind(std::initializer_list<std::string_view> names) {
    for (const std::string_view name : names) {
      const size_t field = type_.find(name);
      if (field == kAbsent) continue;
      needed_ = std::max(needed_, field + 1);
      return values_[field];
    }
    return values_.back();
  }

  void add_own_measures() {
    const bool alive = known_.meaning == Meaning::kLiveObject || known_.meaning == Meaning::kOldObject;
    const Kind kind = alive ? Kind::kGauge : Kind::kCounter;
    tally_.measure({type_.name, "count", kind});
    for (size_t i = 0; i < type_.fields.size(); ++i) {
      const std::string_view unit = weight_unit(type_.fields[i]);
      if (unit.empty()) continue;
      weights_.emplace_back(i, tally_.measure({type_.name + "." + type_.fields[i].name, std::string(unit), kind}));
      needed_ = std::max(needed_, i + 1);
    }
  }

  void add_usual_measures() {
    const auto use = [this](SampleType first, SampleType second) {
      first_ = tally_.measure(std::move(first), known_.rank);
      second_ = tally_.measure(std::move(second), known_.rank);
    };
    switch (known_.meaning) {
      case Meaning::kSample:
      case Meaning::kCpuSample:
      case Meaning::kWallSample:
      case Meaning::kTimedSample:
        return use({"cpu", "nanoseconds"}, {"wall", "nanoseconds"});
      case Meaning::kNewBuffer:
      case Meaning::kAllocation:
      case Meaning::kAllocatedBytes:
        return use({"alloc_space", "bytes"}, {"alloc_objects", "count"});
      case Meaning::kLiveObject:
        return use({"inuse_space", "bytes", Kind::kGauge}, {"inuse_objects", "count", Kind::kGauge});
      case Meaning::kContention:
      case Meaning::kPark:
        return use({"delay", "nanoseconds"}, {"contentions", "count"});
      default:
        return;
    }
  }

  Number weight_of(const Value& value) const {
    if (value.field->unit > Unit::kBytes) return chunk_.nanoseconds(value);
    if (value.field->encoding == Encoding::kFloat || value.field->encoding == Encoding::kDouble) return value.real();
    return value.integer();
  }

  // Zeros are left out, so that a measure with nothing else makes no column.
  void add(size_t measure, Number value) {
    if (as_double(value) != 0) tally_.measures[measure].add(row_, value);
  }

  // `each` times the number of samples or objects that the event stands for.
  int64_t scaled(int64_t each) const {
    return weight_.field == nullptr ? each : rounded(static_cast<double>(each) * weight_.real());
  }

  void add_usual() {
    switch (known_.meaning) {
      case Meaning::kSample:
        return add_sample();
      case Meaning::kCpuSample:
        return add(first_, scaled(sampling_.cpu_period));
      case Meaning::kWallSample:
        return add(second_, scaled(sampling_.wall_period));
      case Meaning::kTimedSample:
        return add(first_, chunk_.nanoseconds(length_));
      case Meaning::kNewBuffer: {
        const int64_t bytes = std::max(buffer_.integer(), size_.integer());
        add(first_, bytes);
        return add(second_, size_.integer() > 0 ? rounded(static_cast<double>(bytes) / size_.real()) : 1);
      }
      case Meaning::kAllocation:
      case Meaning::kLiveObject:
        add(first_, scaled(size_.integer()));
        return add(second_, scaled(1));
      case Meaning::kAllocatedBytes:
        return add(first_, weight_.integer());
      case Meaning::kContention:
      case Meaning::kPark:
        if (known_.meaning == Meaning::kPark && !sampling_.by_async_profiler) return;
        add(first_, chunk_.nanoseconds(length_));
        return add(second_, int64_t{1});
      default:
        return;
    }
  }

  // With both of its samplers on, async-profiler states a thread's state only in the samples of wall time.
  void add_sample() {
    const ThreadState state = states_.get({state_.bits}, [this] {
      const std::string name = chunk_.text(state_);
      if (name.empty() || name == "STATE_DEFAULT") return ThreadState::kUnstated;
      return name == "STATE_RUNNABLE" ? ThreadState::kRunning : ThreadState::kWaiting;
    });
    const bool of_wall = sampling_.wall_period > 0 && (sampling_.wall_only || state != ThreadState::kUnstated);
    if (of_wall) add(second_, scaled(sampling_.wall_period));
    if (state == ThreadState::kWaiting || (of_wall && !sampling_.wall_only)) return;
    add(first_, scaled(of_wall ? sampling_.wall_period : sampling_.cpu_period));
  }

  Chunk& chunk_;
  const Type& type_;
  const Sampling& sampling_;
  Stacks& stacks_;
  EventTally& tally_;
  const KnownEvent known_;

  std::vector<Value> values_ = std::vector<Value>(type_.fields.size() + 1);  // The last stays absent.
  size_t needed_ = 0;                                                        // How many of them are read.
  const Value& stack_ = bind({"stackTrace"});
  const Value& thread_ = bind({"sampledThread", "eventThread"});
  const Value& subject_ = bind({"objectClass", "monitorClass", "parkedClass"});
  const Value& state_ = bind({"state"});
  const Value& weight_ = bind({"weight", "samples"});
  const Value& size_ = bind({"allocationSize", "size"});
  const Value& buffer_ = bind({"tlabSize"});
  const Value& length_ = bind({"samplingPeriod", "duration"});
  const Value& context_ = bind({"contextId"});
  const Value& span_ = bind({"spanId"});
  const Value& root_span_ = bind({"localRootSpanId"});
  const Value& span_name_ = bind({"spanName"});
  const Value& trace_high_ = bind({"traceIdHi"});
  const Value& trace_low_ = bind({"traceIdLo"});

  std::vector<std::pair<size_t, size_t>> weights_;  // A field and its measure.
  size_t first_ = 0;                                // The two usual measures.
  size_t second_ = 0;
  size_t row_ = 0;
  Memo<1, ThreadState> states_;
};

bool can_have_stack(const Type& type) {
  const size_t field = type.find("stackTrace");
  return field != kAbsent && type.fields[field].encoding == Encoding::kReference;
}

}  // namespace

Status tally_events(Chunk& chunk, const Sampling& sampling, Stacks& stacks, const Limits& limits, Tallies& tallies) {
  std::vector<std::unique_ptr<EventReader>> owned;
  Memo<1, EventReader*> readers;
  Status status;
  const auto make_reader = [&](uint64_t id) -> EventReader* {
    const size_t position = id <= kCheckpointEvent ? kAbsent : chunk.schema().find(id);
    if (position == kAbsent || !can_have_stack(chunk.schema().types[position])) return nullptr;
    const Type& type = chunk.schema().types[position];
    const auto weights =
        std::count_if(type.fields.begin(), type.fields.end(), [](const Field& f) { return !weight_unit(f).empty(); });
    EventTally& tally = tallies[type.name];
    if (std::max<size_t>(weights, tally.measures.size()) > limits.max_sample_types) {
      status = too_many_sample_types(limits);
      return nullptr;
    }
    return owned.emplace_back(std::make_unique<EventReader>(chunk, type, sampling, stacks, tally)).get();
  };
  INGLE_TRY(chunk.each_event([&](uint64_t id, Stream& in) -> Status {
    if (EventReader* reader = readers.get({id}, [&] { return make_reader(id); })) reader->read(in);
    if (stacks.label_bytes() > limits.max_profile_bytes) {
      return over_limit("the text of the labels", limits.max_profile_bytes, "max_profile_bytes");
    }
    if (stacks.frames() <= limits.max_profile_frames) return {};
    return too_many_frames(limits);
  }));
  return status;
}

}  // namespace ingle::jfr

// The functions of <ingle/delta.h>. Every exception stops here.
#include <ingle/delta.h>

#include <array>
#include <new>
#include <optional>

#include "delta/delta.h"
#include "library/workspace.h"

namespace delta = ingle::delta;
using ingle::library::Workspace;

// NOLINTBEGIN(readability-identifier-naming): the names are those of the C header.

struct ingle_delta_workspace {
  std::optional<Workspace> memory;  // Made on first use, and given back when memory runs out.
};

struct ingle_delta_stream {
  explicit ingle_delta_stream(delta::Options options) : state(std::move(options)) {}

  delta::Stream state;
  ingle_delta_workspace own_workspace;
  bool gzip = false;
  uint64_t max_profile_bytes = uint64_t{256} << 20;
  bool restart_signalled = false;

  uint64_t profiles = 0;
  uint64_t restarts = 0;
  uint64_t clamped_values = 0;
  std::array<char, 256> error = {};  // Of fixed size, so that a lack of memory can be reported.
};

// NOLINTEND(readability-identifier-naming)

namespace {

int report(ingle_delta_stream& stream, int status, std::string_view message) noexcept {
  stream.error[message.copy(stream.error.data(), stream.error.size() - 1)] = '\0';
  return status;
}

int refuse(ingle_delta_stream& stream, const ingle::Error& error) noexcept {
  const bool too_large = error.fault == ingle::Fault::kTooLarge;
  return report(stream, too_large ? INGLE_DELTA_ERROR_TOO_LARGE : INGLE_DELTA_ERROR_PROFILE, error.message);
}

// Leaves the delta in `workspace`. If it throws, the stream has changed only if it has counted the profile.
int take_step(ingle_delta_stream& stream, Workspace& workspace, std::string_view profile) {
  workspace.last_delta = {};
  const ingle::Result<std::string_view> plain = workspace.expand(profile, stream.max_profile_bytes);
  if (!plain) return refuse(stream, plain.error());
  const ingle::Result<delta::Step> step = stream.state.next(*plain, workspace.scratch, stream.restart_signalled);
  if (!step) return refuse(stream, step.error());

  const bool restarted = step->outcome == delta::Outcome::kRestart;
  stream.restart_signalled = false;
  stream.profiles += 1;
  stream.restarts += restarted ? 1 : 0;
  stream.clamped_values += step->clamped_values;
  if (step->outcome == delta::Outcome::kBaseline) return report(stream, INGLE_DELTA_BASELINE, "");
  workspace.last_delta = stream.gzip ? workspace.gzip.compress(step->profile, plain->size()) : step->profile;
  return report(stream, restarted ? INGLE_DELTA_RESTART : INGLE_DELTA_CHANGE, "");
}

int take_step_safely(ingle_delta_stream& stream, std::optional<Workspace>& memory, std::string_view profile) noexcept {
  const uint64_t profiles_before = stream.profiles;
  try {
    return take_step(stream, memory ? *memory : memory.emplace(), profile);
  } catch (const std::bad_alloc&) {
    memory.reset();
    if (stream.profiles == profiles_before) return report(stream, INGLE_DELTA_ERROR_MEMORY, "out of memory");
    return report(stream, INGLE_DELTA_ERROR_LOST, "out of memory: the delta is lost, and its profile is the baseline");
  } catch (...) {
    memory.reset();
    return report(stream, INGLE_DELTA_ERROR_INTERNAL, "an unexpected exception, which is a bug in libingle-delta");
  }
}

}  // namespace

const char* ingle_delta_version() { return INGLE_VERSION; }

ingle_delta_stream* ingle_delta_stream_new(const ingle_delta_sample_type* cumulative, size_t count) try {
  delta::Options options;
  if (cumulative == nullptr && count != 0) return nullptr;
  if (cumulative != nullptr) options.cumulative.clear();
  for (size_t i = 0; i < count; ++i) {
    if (cumulative[i].type == nullptr || cumulative[i].unit == nullptr) return nullptr;
    options.cumulative.push_back({cumulative[i].type, cumulative[i].unit});
  }
  return new ingle_delta_stream(std::move(options));
} catch (...) {
  return nullptr;
}

void ingle_delta_stream_free(ingle_delta_stream* stream) { delete stream; }

int ingle_delta_set_option(ingle_delta_stream* stream, int option, uint64_t value) {
  if (stream == nullptr) return INGLE_DELTA_ERROR_ARGUMENT;
  switch (option) {
    case INGLE_DELTA_OPTION_GZIP:
      if (value > 1) return report(*stream, INGLE_DELTA_ERROR_ARGUMENT, "the gzip option must be 0 or 1");
      stream->gzip = value == 1;
      return report(*stream, 0, "");
    case INGLE_DELTA_OPTION_MAX_PROFILE_BYTES:
      if (value == 0 || value > delta::kMaxProfileBytes) {
        return report(*stream, INGLE_DELTA_ERROR_ARGUMENT, "the limit on a profile must be from 1 byte to 2 GiB");
      }
      stream->max_profile_bytes = value;
      return report(*stream, 0, "");
    default:
      return report(*stream, INGLE_DELTA_ERROR_ARGUMENT, "this version of libingle-delta has no such option");
  }
}

void ingle_delta_restart(ingle_delta_stream* stream) {
  if (stream != nullptr) stream->restart_signalled = true;
}

int ingle_delta_next(ingle_delta_stream* stream, ingle_delta_workspace* workspace, const void* profile, size_t size,
                     const void** delta, size_t* delta_size) {
  if (delta != nullptr) *delta = nullptr;
  if (delta_size != nullptr) *delta_size = 0;
  if (stream == nullptr) return INGLE_DELTA_ERROR_ARGUMENT;
  if (delta == nullptr || delta_size == nullptr || (profile == nullptr && size != 0)) {
    return report(*stream, INGLE_DELTA_ERROR_ARGUMENT, "a pointer that is needed is null");
  }
  if (size == 0) return report(*stream, INGLE_DELTA_ERROR_PROFILE, "the profile is empty");
  std::optional<Workspace>& memory = (workspace != nullptr ? *workspace : stream->own_workspace).memory;
  if (memory && memory->is_in_last_delta(profile)) {
    return report(*stream, INGLE_DELTA_ERROR_ARGUMENT, "the profile lies in the workspace; copy it first");
  }

  const int status = take_step_safely(*stream, memory, {static_cast<const char*>(profile), size});
  if (status > INGLE_DELTA_BASELINE) {
    *delta = memory->last_delta.data();
    *delta_size = memory->last_delta.size();
  }
  return status;
}

const char* ingle_delta_error(const ingle_delta_stream* stream) {
  return stream != nullptr ? stream->error.data() : "the stream is null";
}

uint64_t ingle_delta_counter(const ingle_delta_stream* stream, int counter) {
  if (stream == nullptr) return 0;
  switch (counter) {
    case INGLE_DELTA_COUNTER_PROFILES:
      return stream->profiles;
    case INGLE_DELTA_COUNTER_RESTARTS:
      return stream->restarts;
    case INGLE_DELTA_COUNTER_CLAMPED_VALUES:
      return stream->clamped_values;
    case INGLE_DELTA_COUNTER_STATE_BYTES:
      return sizeof *stream + stream->state.state_bytes();
    case INGLE_DELTA_COUNTER_WORKSPACE_BYTES:
      return ingle_delta_workspace_bytes(&stream->own_workspace);
    default:
      return 0;
  }
}

ingle_delta_workspace* ingle_delta_workspace_new() { return new (std::nothrow) ingle_delta_workspace; }

void ingle_delta_workspace_free(ingle_delta_workspace* workspace) { delete workspace; }

size_t ingle_delta_workspace_bytes(const ingle_delta_workspace* workspace) {
  return workspace != nullptr && workspace->memory ? workspace->memory->bytes() : 0;
}

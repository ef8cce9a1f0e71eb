#include <algorithm>
#include <iterator>
#include <map>

#include "formats/v8/recording.h"

namespace ingle::v8 {
namespace {

constexpr int kMaxWrappers = 4;
// Less than any real node takes as JSON. It keeps a file of empty ones from filling the memory.
constexpr uint64_t kBytesPerNode = 64;

// A profile's JSON, or an event of a trace, which may hold a piece of one.
struct Piece {
  Recording recording;
  std::string_view event_name;
  std::string_view argument_name;
  std::string_view pid;
  std::string_view tid;
  std::string_view id;
};

template <class T>
void append(std::vector<T>& list, std::vector<T>& more) {
  list.insert(list.end(), std::make_move_iterator(more.begin()), std::make_move_iterator(more.end()));
}

class Parser {
 public:
  Parser(JsonReader& json, const Limits& limits) : json_(json), limits_(limits) {}

  Result<std::vector<Recording>> parse() && {
    Piece whole;
    if (json_.at_array()) {
      read_trace();
    } else {
      read_piece(whole, 0);
    }
    if (is_trace_) read_profile_events();
    INGLE_TRY(json_.status());

    std::vector<Recording> recordings;
    if (!whole.recording.nodes.empty()) recordings.push_back(std::move(whole.recording));
    for (auto& [key, piece] : profiles_) {
      piece.recording.thread_id = {piece.pid, piece.tid};
      piece.recording.thread = thread_names_[piece.recording.thread_id];
      if (!piece.recording.nodes.empty()) recordings.push_back(std::move(piece.recording));
    }
    if (!recordings.empty()) return recordings;
    return fail(
        Fault::kBadInput,
        is_trace_
            ? "this trace has no samples of JavaScript; record it with the category disabled-by-default-v8.cpu_profiler"
            : R"(the profile has neither "nodes" nor "head"; save it again)");
  }

 private:
  using Key = std::pair<std::string_view, std::string_view>;

  // The arguments of other events may be anything, and may come before the name. So a first pass reads only names.
  void read_trace() {
    is_trace_ = true;
    for (json_.enter_array(); json_.next_item();) {
      std::string_view name;
      for (json_.enter_object(); const auto key = json_.next_key();) {
        if (*key == "name" && json_.at_string()) name = json_.text();
      }
      wanted_events_.push_back(name == "Profile" || name == "ProfileChunk" || name == "CpuProfile" ||
                               name == "thread_name");
    }
  }

  void read_profile_events() {
    size_t position = 0;
    const auto read_events = [&] {
      for (json_.enter_array(); json_.next_item(); ++position) {
        if (position >= wanted_events_.size() || !wanted_events_[position]) continue;
        Piece piece;
        read_piece(piece, 1);
        add_event(piece);
      }
    };
    json_.rewind();
    if (json_.at_array()) return read_events();
    for (json_.enter_object(); const auto key = json_.next_key();) {
      if (*key == "traceEvents") read_events();
    }
  }

  void add_event(Piece& piece) {
    if (piece.event_name == "thread_name") {
      thread_names_[{piece.pid, piece.tid}] = piece.argument_name;
      return;
    }
    Piece& known = profiles_[{piece.pid, piece.id.empty() ? piece.tid : piece.id}];
    // Chunks are written by a thread of the profiler's own.
    if (piece.event_name != "ProfileChunk" || known.tid.empty()) {
      known.pid = piece.pid;
      known.tid = piece.tid;
    }
    Recording& recording = known.recording;
    for (CallNode& node : piece.recording.nodes) {
      if (node.nested_in != kNoNode) node.nested_in += recording.nodes.size();
    }
    append(recording.nodes, piece.recording.nodes);
    append(recording.samples, piece.recording.samples);
    append(recording.deltas, piece.recording.deltas);
    append(recording.timestamps, piece.recording.timestamps);
    recording.in_seconds = piece.recording.in_seconds;
    if (piece.recording.start) recording.start = piece.recording.start;
    if (piece.recording.end) recording.end = piece.recording.end;
  }

  // The profile may be wrapped, as in the reply to Profiler.stop and in the events of a trace.
  void read_piece(Piece& piece, int depth) {
    Recording& recording = piece.recording;
    for (json_.enter_object(); const auto found = json_.next_key();) {
      const std::string_view key = *found;
      if (key == "nodes") {
        for (json_.enter_array(); json_.next_item();) read_nodes(recording);
      } else if (key == "head") {
        recording.in_seconds = true;
        read_nodes(recording);
      } else if (key == "samples") {
        read_samples(recording);
      } else if (key == "timeDeltas" || key == "timestamps") {
        std::vector<double>& times = key == "timeDeltas" ? recording.deltas : recording.timestamps;
        for (json_.enter_array(); json_.next_item();) times.push_back(read_time().value_or(0));
      } else if (key == "startTime" || key == "endTime") {
        (key == "startTime" ? recording.start : recording.end) = read_time();
      } else if (key == "traceEvents" && depth == 0) {
        read_trace();
      } else if (key == "name" && json_.at_string()) {
        (depth == 1 ? piece.event_name : piece.argument_name) = json_.text();
      } else if (depth == 1 && (key == "pid" || key == "tid" || key == "id")) {
        (key == "pid" ? piece.pid : key == "tid" ? piece.tid : piece.id) = json_.token();
      } else if (key == "profile" || key == "result" || key == "args" || key == "data" || key == "cpuProfile") {
        if (depth <= kMaxWrappers && json_.at_object()) read_piece(piece, depth + 1);
      }
    }
  }

  std::optional<double> read_time() {
    const std::optional<Number> time = json_.number();
    if (!time) return std::nullopt;
    return std::clamp(as_double(*time), -0x1p62, 0x1p62);
  }

  void read_samples(Recording& recording) {
    for (json_.enter_array(); json_.next_item();) {
      // Those of a heap profile are objects, and its nodes have their sums.
      if (!json_.at_object()) recording.samples.push_back(json_.integer().value_or(-1));
    }
  }

  // One node, and those that are nested in its "children".
  void read_nodes(Recording& recording) {
    size_t current = open_node(recording, kNoNode);
    bool in_children = false;
    while (current != kNoNode) {
      CallNode& node = recording.nodes[current];
      if (in_children) {
        if (!json_.next_item()) {
          in_children = false;
        } else if (json_.at_object()) {
          current = open_node(recording, current);
          in_children = false;
        } else {
          node.child_ids.push_back(json_.integer().value_or(-1));
        }
      } else if (const auto key = json_.next_key(); !key) {
        current = node.nested_in;
        in_children = true;
      } else if (*key == "children") {
        json_.enter_array();
        in_children = true;
      } else {
        read_node_field(node, *key);
      }
    }
  }

  size_t open_node(Recording& recording, size_t parent) {
    if (++nodes_read_ > limits_.max_profile_frames) {
      json_.reject(too_many_frames(limits_));
    }
    if (nodes_read_ > limits_.max_profile_bytes / kBytesPerNode) {
      json_.reject(over_limit("the size of the call tree", limits_.max_profile_bytes, "max_profile_bytes"));
    }
    json_.enter_object();
    recording.nodes.push_back({.nested_in = parent});
    return recording.nodes.size() - 1;
  }

  int64_t read_count() { return std::clamp<int64_t>(json_.integer().value_or(0), 0, int64_t{1} << 53); }

  void read_node_field(CallNode& node, std::string_view key) {
    if (key == "id") {
      node.id = json_.integer();
    } else if (key == "parent") {
      node.parent_id = json_.integer();
    } else if (key == "hitCount") {
      node.hits = read_count();
    } else if (key == "selfSize") {
      node.bytes = read_count();
    } else if (key == "positionTicks") {
      for (json_.enter_array(); json_.next_item();) node.lines.push_back(read_line_ticks());
    } else if (key == "callFrame") {
      for (json_.enter_object(); const auto inner = json_.next_key();) read_frame_field(node, *inner, 0);
    } else {
      read_frame_field(node, key, 1);
    }
  }

  // A callFrame counts lines from 0, and the layout before it from 1.
  void read_frame_field(CallNode& node, std::string_view key, int64_t first_line) {
    if (key == "functionName") node.name = json_.text();
    if (key == "url") node.url = json_.text();
    if (key == "lineNumber")
      node.start_line = std::clamp<int64_t>(json_.integer().value_or(-1), -1, INT32_MAX) + 1 - first_line;
    if (key == "columnNumber")
      node.column = std::clamp<int64_t>(json_.integer().value_or(-1), -1, INT32_MAX) + 1 - first_line;
  }

  LineTicks read_line_ticks() {
    LineTicks entry;
    for (json_.enter_object(); const auto key = json_.next_key();) {
      if (*key == "line") entry.line = read_count();
      if (*key == "ticks") entry.ticks = read_count();
    }
    return entry;
  }

  JsonReader& json_;
  const Limits& limits_;
  uint64_t nodes_read_ = 0;
  bool is_trace_ = false;
  std::vector<bool> wanted_events_;
  std::map<Key, Piece> profiles_;                 // By process and id.
  std::map<Key, std::string_view> thread_names_;  // By process and thread.
};

}  // namespace

Result<std::vector<Recording>> parse(JsonReader& json, const Limits& limits) { return Parser(json, limits).parse(); }

}  // namespace ingle::v8

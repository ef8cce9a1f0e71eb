// The messages of each call, with the field numbers of Pyroscope's querier.v1 and types.v1.
#pragma once

#include "grafana/question.h"
#include "server/grafana/message_reader.h"
#include "server/grafana/message_writer.h"

namespace ingle::grafana {

struct Call {
  const Context& context;
  const Request& request;
  Codec codec;
  MessageWriter& out;

  Status read(const MessageReader::Read& fields) const { return read_message(codec, request.body, fields); }
};

// In label_calls.cc.
Status answer_profile_types(const Call& call);
Status answer_label_names(const Call& call);
Status answer_label_values(const Call& call);
Status answer_series(const Call& call);
Status answer_profile_stats(const Call& call);

// In profile_calls.cc.
Status answer_merge_stacktraces(const Call& call);
Status answer_merge_span_profile(const Call& call);
Status answer_merge_profile(const Call& call);
Status answer_diff(const Call& call);
Status answer_select_series(const Call& call);
Status answer_select_heatmap(const Call& call);

// The older routes with parameters in the URL, in render.cc.
Result<Response> render(const Context& context, const Request& request);
Result<Response> render_diff(const Context& context, const Request& request);

// Every request has the end in the field after the start.
inline Times read_times(MessageReader& in, uint32_t start_field) {
  return {in.integer({start_field, "start"}), in.integer({start_field + 1, "end"})};
}

}  // namespace ingle::grafana

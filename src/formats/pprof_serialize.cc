// pprof::Message to wire bytes. An item's id is its index plus one, which turns kNone into pprof's 0.
#include "base/protobuf.h"
#include "formats/pprof_message.h"

namespace ingle::pprof {
namespace {

void write_value_type(ProtoWriter& out, uint32_t field, const ValueType& type) {
  out.message(field, [&] {
    out.number(1, type.type);
    out.number(2, type.unit);
  });
}

void write_label(ProtoWriter& out, const Label& label) {
  out.number(1, label.key);
  out.number(2, label.text);
  out.number(3, label.number);
  out.number(4, label.unit);
}

void write_samples(ProtoWriter& out, const Message& message) {
  std::vector<uint64_t> ids;
  for (const Sample& sample : message.samples) {
    ids.clear();
    for (const Index location : message.stack_of(sample)) ids.push_back(location + 1);
    out.message(2, [&] {
      out.packed(1, ids);
      out.packed(2, message.values_of(sample));
      for (const Label& label : message.labels_of(sample)) out.message(3, [&] { write_label(out, label); });
    });
  }
}

void write_mapping(ProtoWriter& out, const Mapping& mapping) {
  out.number(2, mapping.start);
  out.number(3, mapping.limit);
  out.number(4, mapping.offset);
  out.number(5, mapping.file);
  out.number(6, mapping.build_id);
  out.number(7, mapping.has_functions);
  out.number(8, mapping.has_filenames);
  out.number(9, mapping.has_line_numbers);
  out.number(10, mapping.has_inline_frames);
}

void write_location(ProtoWriter& out, const Location& location, std::span<const Line> lines) {
  out.number(2, location.mapping + 1);
  out.number(3, location.address);
  for (const Line& line : lines) {
    out.message(4, [&] {
      out.number(1, line.function + 1);
      out.number(2, line.line);
      out.number(3, line.column);
    });
  }
  out.number(5, location.folded);
}

void write_function(ProtoWriter& out, const Function& function) {
  out.number(2, function.name);
  out.number(3, function.system_name);
  out.number(4, function.file);
  out.number(5, function.start_line);
}

template <class Item, class Write>
void write_table(ProtoWriter& out, uint32_t field, const std::vector<Item>& items, Write write) {
  for (Index i = 0; i < items.size(); ++i) {
    out.message(field, [&] {
      out.number(1, i + 1);
      write(out, items[i]);
    });
  }
}

}  // namespace

std::string serialize(const Message& message) {
  ProtoWriter out;
  for (const ValueType& type : message.sample_types) write_value_type(out, 1, type);
  write_samples(out, message);
  write_table(out, 3, message.mappings, write_mapping);
  write_table(out, 4, message.locations,
              [&](ProtoWriter& to, const Location& item) { write_location(to, item, message.lines_of(item)); });
  write_table(out, 5, message.functions, write_function);
  for (const std::string_view text : message.strings) out.bytes(6, text);
  out.number(7, message.drop_frames);
  out.number(8, message.keep_frames);
  out.number(9, message.time_nanos);
  out.number(10, message.duration_nanos);
  if (message.period_type.type != 0 || message.period_type.unit != 0) write_value_type(out, 11, message.period_type);
  out.number(12, message.period);
  out.packed(13, message.comments);
  out.number(14, message.default_sample_type);
  out.number(15, message.doc_url);
  return out.take();
}

}  // namespace ingle::pprof

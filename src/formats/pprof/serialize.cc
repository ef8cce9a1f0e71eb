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

// The ids of a stack's locations as a packed list, which lies in `room`.
std::string_view pack_stack(std::span<const Index> stack, std::string& room) {
  if (room.size() < kMaxVarintBytes * stack.size()) room.resize(kMaxVarintBytes * stack.size());
  char* end = room.data();
  for (const Index location : stack) {
    const uint64_t id = location + 1;
    if (id >= uint64_t{1} << 21) {
      end = write_varint(end, id);
      continue;
    }
    // Lengths vary too much to predict, so three bytes are written, and the next id overwrites the spare ones.
    const uint64_t has_second = id >= uint64_t{1} << 7;
    const uint64_t has_third = id >= uint64_t{1} << 14;
    end[0] = static_cast<char>((id & 0x7F) | has_second << 7);
    end[1] = static_cast<char>((id >> 7 & 0x7F) | has_third << 7);
    end[2] = static_cast<char>(id >> 14);
    end += 1 + has_second + has_third;
  }
  return {room.data(), end};
}

void write_samples(ProtoWriter& out, const Message& message) {
  std::string room;
  for (const Sample& sample : message.samples) {
    out.message(2, [&] {
      if (sample.stack.size != 0) out.bytes(1, pack_stack(message.stack_of(sample), room));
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

#include "formats/pprof_digest.h"

#include "formats/pprof/convert.h"
#include "formats/pprof/digest_parts.h"

namespace ingle::pprof {
namespace {

using Digest = Digest128;

// Room for the parts of one digest at a time.
class Parts {
 public:
  Digest* start(size_t count) {
    if (parts_.size() < count) parts_.resize(count);
    count_ = count;
    return parts_.data();
  }

  Digest digest() const { return digest_of(parts_.data(), sizeof(Digest) * count_); }

 private:
  std::vector<Digest> parts_;
  size_t count_ = 0;
};

std::vector<Digest> digest_locations(const Message& message, const TableDigests& tables) {
  Parts parts;
  return digest_each(message.locations, [&](const Location& location) {
    Digest* part = parts.start(2 + 2 * location.lines.size);
    *part++ = location.mapping == kNone ? Digest() : tables.mappings[location.mapping];
    *part++ = numbers(offset_of(message, location), location.folded);
    for (const Line& line : message.lines_of(location)) {
      *part++ = tables.functions[line.function];
      *part++ = numbers(line.line, line.column);
    }
    return parts.digest();
  });
}

}  // namespace

TableDigests::TableDigests(const Message& message) {
  strings = digest_each(message.strings, [](std::string_view text) { return digest_of(text.data(), text.size()); });
  mappings = digest_each(message.mappings, [&](const Mapping& m) {
    return digest_of_parts(strings[m.file], strings[m.build_id], numbers(m.offset, m.limit - m.start),
                           numbers(m.has_functions, m.has_filenames), numbers(m.has_line_numbers, m.has_inline_frames));
  });
  functions = digest_each(message.functions, [&](const Function& f) {
    return digest_of_parts(strings[f.name], strings[f.system_name], strings[f.file], numbers(f.start_line, 0));
  });
}

DigestedMessage::DigestedMessage(Message parsed) : message(std::move(parsed)) {
  const TableDigests tables(message);
  locations = digest_locations(message, tables);
  Parts parts;
  samples = digest_each(message.samples, [&](const Sample& sample) {
    const auto labels = message.labels_of(sample);
    Digest stack = numbers(sample.stack.size, labels.size());
    for (const Index location : message.stack_of(sample)) stack = chained(stack, locations[location]);
    if (labels.empty()) return stack;
    Digest* part = parts.start(1 + 4 * labels.size());
    *part++ = stack;
    for (const Label& label : labels) {
      for (const Index text : {label.key, label.text, label.unit}) *part++ = tables.strings[text];
      *part++ = numbers(label.number, 0);
    }
    return parts.digest();
  });
}

}  // namespace ingle::pprof

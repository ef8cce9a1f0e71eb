#include "formats/jfr/stacks.h"

#include <algorithm>

namespace ingle::jfr {
namespace {

std::string dotted(std::string name) {
  std::replace(name.begin(), name.end(), '/', '.');
  return name;
}

// As Java source spells it: "[[B" is "byte[][]", and "[Ljava/lang/String;" is "java.lang.String[]".
std::string type_name(const std::string& internal) {
  const size_t dimensions = internal.find_first_not_of('[');
  if (dimensions == 0 || dimensions == std::string::npos) return dotted(internal);
  constexpr std::string_view kCodes = "ZBCSIJFD";
  constexpr std::array<std::string_view, 8> kPrimitives = {"boolean", "byte", "char",  "short",
                                                           "int",     "long", "float", "double"};
  const size_t primitive = kCodes.find(internal[dimensions]);
  std::string name = primitive != std::string_view::npos ? std::string(kPrimitives[primitive])
                                                         : dotted(internal.substr(dimensions + 1));
  if (name.ends_with(';')) name.pop_back();
  for (size_t i = 0; i < dimensions; ++i) name += "[]";
  return name;
}

}  // namespace

std::string source_file_of(std::string_view class_name) {
  std::string path(class_name.substr(0, class_name.find('$')));
  std::replace(path.begin(), path.end(), '.', '/');
  if (path.empty() || path.ends_with('/')) return {};  // Generated, such as "com/sun/proxy/$Proxy1".
  // Kotlin puts the top-level functions of Bar.kt into a class BarKt.
  if (path.ends_with("Kt") && path.size() > 2) return path.substr(0, path.size() - 2) + ".kt";
  return path + ".java";
}

NodeId Stacks::node(const Value& stack) {
  const Stack found = stacks_.get({stack.bits}, [&] { return read_stack(stack); });
  counts_.truncated += found.truncated ? 1 : 0;
  counts_.missing += found.missing ? 1 : 0;
  return found.node;
}

Stacks::Stack Stacks::read_stack(const Value& stack) {
  const Value list = chunk_.member(stack, "frames");
  if (list.field == nullptr) return {.missing = stack.bits != 0};
  read_frames(list);
  counts_.frames += path_.size();
  NodeId node = kRoot;
  for (size_t i = path_.size(); i > 0; --i) node = out_.tree().child(node, path_[i - 1]);
  return {.node = node, .truncated = chunk_.member(stack, "truncated").bits != 0};
}

void Stacks::read_frames(const Value& list) {
  path_.clear();
  const Type& type = chunk_.schema().types[list.field->type];
  if (!list.field->is_array || type.fields.empty()) return;
  const size_t size = type.fields.size();
  // One more than there are fields, to stand for those that are absent.
  fields_.assign(size + 1, Value{});
  Value& method = fields_[std::min(type.find("method"), size)];
  Value& line = fields_[std::min(type.find("lineNumber"), size)];
  Value& kind = fields_[std::min(type.find("type"), size)];

  Stream in = chunk_.stream_at(list.start);
  for (size_t left = in.count(); left > 0 && !in.failed(); --left) {
    if (list.field->encoding == Encoding::kReference) {  // Other writers than the JVM may keep frames in a pool.
      const Field item{.type = list.field->type, .encoding = Encoding::kReference};
      const Value frame{&item, nullptr, in.varint()};
      method = chunk_.member(frame, "method");
      line = chunk_.member(frame, "lineNumber");
      kind = chunk_.member(frame, "type");
    } else {
      chunk_.read(in, type, std::span(fields_).first(size));
    }
    const bool outermost = left == 1;
    path_.push_back(frames_.get({method.bits, line.bits, kind.bits, outermost ? 1U : 0U}, [&] {
      Frame frame = make_frame(method, line, kind);
      frame.inlined = frame.inlined && !outermost;  // A truncated stack has lost what it was inlined into.
      return out_.tree().intern(frame);
    }));
  }
}

Frame Stacks::make_frame(const Value& method, const Value& line, const Value& kind) {
  const std::string how = chunk_.text(kind);
  const bool is_native = how == "C++" || how == "Kernel";
  Frame frame = methods_.get({method.bits, is_native ? 1U : 0U}, [&] { return describe(method, is_native); });
  frame.line = std::max<int64_t>(0, line.integer());
  frame.inlined = how == "Inlined";
  return frame;
}

Frame Stacks::describe(const Value& method, bool is_native) {
  TreeBuilder& tree = out_.tree();
  const std::string owner = chunk_.text(chunk_.member(chunk_.member(method, "type"), "name"));
  const std::string name = chunk_.text(chunk_.member(method, "name"));
  if (owner.empty()) return {.name = tree.intern(name)};
  // The frame type "Native" is both C and Java's native methods. async-profiler gives C a return type with no name,
  // and a library for a class.
  if (is_native || chunk_.text(chunk_.member(method, "descriptor")).ends_with(")L;")) {
    const Mapping library{.file = tree.intern(owner), .symbols = Mapping::kFunctions};
    return {.name = tree.intern(name), .mapping = tree.intern(library)};
  }
  return {.name = tree.intern(dotted(owner) + "." + name), .file = tree.intern(source_file_of(owner))};
}

LabelSetId Stacks::labels(const Value& thread, const Value& subject, const ContextIds& ids) {
  // An absent field differs from the id 0, which some writers use.
  const auto key = [](const Value& value) { return value.field == nullptr ? UINT64_MAX : value.bits; };
  if (contexts_ == nullptr || ids == ContextIds()) {
    return labels_.get({key(thread), key(subject)}, [&] { return out_.samples().intern(own_labels(thread, subject)); });
  }
  return context_labels_.get(
      {key(thread), key(subject), ids.context, ids.span, ids.root_span, ids.span_name, ids.trace_high, ids.trace_low},
      [&] {
        LabelSet set = own_labels(thread, subject);
        contexts_->append_labels(ids, set);
        for (const SampleLabel& label : set) counts_.label_bytes += sizeof label + label.key.size() + label.text.size();
        return out_.samples().intern(std::move(set));
      });
}

LabelSet Stacks::own_labels(const Value& thread, const Value& subject) {
  std::string name = chunk_.text(chunk_.member(thread, "javaName"));
  if (name.empty()) name = chunk_.text(chunk_.member(thread, "osName"));
  return {{"thread", name}, {"class", type_name(chunk_.text(chunk_.member(subject, "name")))}};
}

}  // namespace ingle::jfr

#include "formats/jfr/schema.h"

#include <algorithm>

#include "base/text.h"

namespace ingle::jfr {
namespace {

// Metadata past these is damaged. The JDK's own nests five deep and has a few thousand elements.
constexpr size_t kMaxDepth = 16;
constexpr size_t kMaxElements = size_t{1} << 18;
constexpr size_t kMaxFields = 1024;
constexpr size_t kMaxNameBytes = 1024;

// The metadata is a tree of elements with attributes, as in XML. These are the attributes that matter here.
struct Element {
  std::string_view tag;
  std::string_view name;
  std::string_view value;
  std::optional<int64_t> id;
  std::optional<int64_t> type_id;
  bool pooled = false;
  bool is_array = false;
  size_t depth = 0;
};

std::string_view read_word(Stream& in, const std::vector<std::string>& words) {
  const uint64_t index = in.varint();
  if (index < words.size()) return std::string_view(words[index]).substr(0, kMaxNameBytes);
  in.give_up();
  return {};
}

Element read_element(Stream& in, const std::vector<std::string>& words) {
  Element element{.tag = read_word(in, words)};
  for (size_t left = in.count(); left > 0 && !in.failed(); --left) {
    const std::string_view key = read_word(in, words);
    const std::string_view value = read_word(in, words);
    if (key == "name") element.name = value;
    if (key == "value") element.value = value;
    if (key == "id") element.id = parse_integer(value);
    if (key == "class") element.type_id = parse_integer(value);
    if (key == "constantPool") element.pooled = value == "true";
    if (key == "dimension") element.is_array = value != "0";
  }
  return element;
}

// The classes, fields, settings and annotations, each before its children.
std::vector<Element> read_elements(Stream& in, const std::vector<std::string>& words) {
  std::vector<Element> elements;
  std::vector<size_t> unread = {1};  // At each depth.
  while (!unread.empty() && !in.failed()) {
    if (unread.back() == 0) {
      unread.pop_back();
      continue;
    }
    --unread.back();
    Element element = read_element(in, words);
    element.depth = unread.size();
    if (element.id || element.type_id || element.tag == "class" || element.tag == "field") elements.push_back(element);
    unread.push_back(in.count());
    if (unread.size() > kMaxDepth || elements.size() > kMaxElements) in.give_up();
  }
  return elements;
}

Encoding encoding_of(std::string_view type_name) {
  if (type_name == "boolean" || type_name == "byte") return Encoding::kByte;
  if (type_name == "char" || type_name == "short" || type_name == "int") return Encoding::kInt;
  if (type_name == "long") return Encoding::kLong;
  if (type_name == "float") return Encoding::kFloat;
  if (type_name == "double") return Encoding::kDouble;
  return type_name == "java.lang.String" ? Encoding::kString : Encoding::kStruct;
}

void annotate(Field& field, std::string_view annotation, std::string_view value) {
  if (annotation == "jdk.jfr.DataAmount" && value != "BITS") field.unit = Unit::kBytes;
  if (annotation != "jdk.jfr.Timespan") return;
  field.unit = Unit::kNanoseconds;
  if (value == "TICKS") field.unit = Unit::kTicks;
  if (value == "MICROSECONDS") field.unit = Unit::kMicroseconds;
  if (value == "MILLISECONDS") field.unit = Unit::kMilliseconds;
  if (value == "SECONDS") field.unit = Unit::kSeconds;
}

bool add_types(const std::vector<Element>& elements, Schema& schema) {
  for (const Element& element : elements) {
    if (element.tag != "class") continue;
    if (!element.id) return false;
    schema.positions[*element.id] = schema.types.size();
    schema.types.push_back({std::string(element.name), encoding_of(element.name)});
  }
  return true;
}

// Comes second, since a field may name a type that is declared after it.
bool add_fields(const std::vector<Element>& elements, Schema& schema) {
  size_t classes = 0;
  const Element* open_field = nullptr;
  for (const Element& element : elements) {
    if (open_field != nullptr && element.depth <= open_field->depth) open_field = nullptr;
    if (element.tag == "class") {
      ++classes;
      open_field = nullptr;
    }
    if (classes == 0) continue;
    std::vector<Field>& fields = schema.types[classes - 1].fields;
    const size_t type = element.type_id ? schema.find(*element.type_id) : kAbsent;
    if (element.tag == "field") {
      if (type == kAbsent || fields.size() == kMaxFields) return false;
      const Encoding encoding = element.pooled ? Encoding::kReference : schema.types[type].encoding;
      fields.push_back({std::string(element.name), type, encoding, element.is_array});
      open_field = &element;
    } else if (element.tag == "annotation" && open_field != nullptr && type != kAbsent) {
      annotate(fields.back(), schema.types[type].name, element.value);
    }
  }
  return true;
}

}  // namespace

size_t Type::find(std::string_view field_name) const {
  const auto found = std::find_if(fields.begin(), fields.end(), [&](const Field& f) { return f.name == field_name; });
  return found == fields.end() ? kAbsent : found - fields.begin();
}

size_t Schema::find(uint64_t id) const {
  const auto found = positions.find(id);
  return found == positions.end() ? kAbsent : found->second;
}

std::optional<Schema> read_schema(Stream in) {
  in.varint();  // Start.
  in.varint();  // Duration.
  in.varint();  // Id.
  std::vector<std::string> words;
  const size_t word_count = in.count();
  if (word_count > kMaxElements) return std::nullopt;
  for (size_t left = word_count; left > 0 && !in.failed(); --left) words.push_back(in.string());
  const std::vector<Element> elements = read_elements(in, words);
  Schema schema;
  if (in.failed() || !add_types(elements, schema) || !add_fields(elements, schema)) return std::nullopt;
  return schema;
}

}  // namespace ingle::jfr

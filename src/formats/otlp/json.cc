#include "formats/otlp/json.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <span>

#include "base/base64.h"
#include "base/protobuf.h"
#include "base/text.h"
#include "formats/json_reader.h"
#include "formats/otlp/attributes.h"

namespace ingle::otlp {
namespace {

enum class Type {
  // Those that kFields describes.
  kRequest,
  kResourceProfiles,
  kResource,
  kScopeProfiles,
  kScope,
  kProfile,
  kValueType,
  kSample,
  kDictionary,
  kMapping,
  kLocation,
  kLine,
  kFunction,
  kLink,
  kAttribute,
  kStack,
  kKeyValue,
  kValue,
  kList,
  kMap,
  // Plain values.
  kInteger,
  kFixed64,
  kDouble,
  kBool,
  kText,
  kBase64,
  kId,
  kTooOld,  // Only releases before 1.8 have this field.
};

struct Field {
  Type owner;
  std::string_view name;  // In lower case, with no underscores.
  uint8_t number;
  Type type;
  bool repeats = false;
};

constexpr bool kRepeats = true;
using enum Type;

// The fields that are read, with the numbers of release 1.10, in the order of their owners.
constexpr Field kFields[] = {
    {kRequest, "resourceprofiles", 1, kResourceProfiles, kRepeats},
    {kRequest, "dictionary", 2, kDictionary},
    {kRequest, "stringtable", 0, kTooOld},
    {kResourceProfiles, "resource", 1, kResource},
    {kResourceProfiles, "scopeprofiles", 2, kScopeProfiles, kRepeats},
    {kResource, "attributes", 1, kKeyValue, kRepeats},
    {kScopeProfiles, "scope", 1, kScope},
    {kScopeProfiles, "profiles", 2, kProfile, kRepeats},
    {kScope, "attributes", 3, kKeyValue, kRepeats},
    {kProfile, "sampletype", 1, kValueType},
    {kProfile, "samples", 2, kSample, kRepeats},
    {kProfile, "sample", 2, kSample, kRepeats},  // 1.8
    {kProfile, "timeunixnano", 3, kFixed64},
    {kProfile, "durationnano", 4, kInteger},
    {kProfile, "periodtype", 5, kValueType},
    {kProfile, "period", 6, kInteger},
    {kProfile, "attributeindices", 11, kInteger, kRepeats},
    {kProfile, "locationindices", 0, kTooOld},
    {kProfile, "stringtable", 0, kTooOld},
    {kProfile, "profile", 0, kTooOld},
    {kValueType, "typestrindex", 1, kInteger},
    {kValueType, "unitstrindex", 2, kInteger},
    {kSample, "stackindex", 1, kInteger},
    {kSample, "attributeindices", 2, kInteger, kRepeats},
    {kSample, "linkindex", 3, kInteger},
    {kSample, "values", 4, kInteger, kRepeats},
    {kSample, "timestampsunixnano", 5, kFixed64, kRepeats},
    {kSample, "value", 0, kTooOld},
    {kSample, "locationslength", 0, kTooOld},
    {kDictionary, "mappingtable", 1, kMapping, kRepeats},
    {kDictionary, "locationtable", 2, kLocation, kRepeats},
    {kDictionary, "functiontable", 3, kFunction, kRepeats},
    {kDictionary, "linktable", 4, kLink, kRepeats},
    {kDictionary, "stringtable", 5, kText, kRepeats},
    {kDictionary, "attributetable", 6, kAttribute, kRepeats},
    {kDictionary, "stacktable", 7, kStack, kRepeats},
    {kMapping, "memorystart", 1, kInteger},
    {kMapping, "memorylimit", 2, kInteger},
    {kMapping, "fileoffset", 3, kInteger},
    {kMapping, "filenamestrindex", 4, kInteger},
    {kMapping, "attributeindices", 5, kInteger, kRepeats},
    {kLocation, "mappingindex", 1, kInteger},
    {kLocation, "address", 2, kInteger},
    {kLocation, "lines", 3, kLine, kRepeats},
    {kLocation, "line", 3, kLine, kRepeats},  // 1.8
    {kLine, "functionindex", 1, kInteger},
    {kLine, "line", 2, kInteger},
    {kLine, "column", 3, kInteger},
    {kFunction, "namestrindex", 1, kInteger},
    {kFunction, "systemnamestrindex", 2, kInteger},
    {kFunction, "filenamestrindex", 3, kInteger},
    {kFunction, "startline", 4, kInteger},
    {kLink, "traceid", 1, kId},
    {kLink, "spanid", 2, kId},
    {kAttribute, "keystrindex", 1, kInteger},
    {kAttribute, "value", 2, kValue},
    {kAttribute, "unitstrindex", 3, kInteger},
    {kStack, "locationindices", 1, kInteger, kRepeats},
    {kKeyValue, "key", 1, kText},
    {kKeyValue, "value", 2, kValue},
    {kKeyValue, "keystrindex", 3, kInteger},
    {kValue, "stringvalue", 1, kText},
    {kValue, "boolvalue", 2, kBool},
    {kValue, "intvalue", 3, kInteger},
    {kValue, "doublevalue", 4, kDouble},
    {kValue, "arrayvalue", 5, kList},
    {kValue, "kvlistvalue", 6, kMap},
    {kValue, "bytesvalue", 7, kBase64},
    {kValue, "stringvaluestrindex", 8, kInteger},
    {kList, "values", 1, kValue, kRepeats},
    {kMap, "values", 1, kKeyValue, kRepeats},
};

// The standard wants lowerCamelCase, but protobuf's own printers can be told to keep the schema's spelling.
bool is_spelling_of(std::string_view key, std::string_view name) {
  for (const char c : key) {
    if (c == '_') continue;
    if (name.empty() || name[0] != (c | 0x20)) return false;
    name.remove_prefix(1);
  }
  return name.empty();
}

const Field* find_field(Type owner, std::string_view key) {
  const Field* field =
      std::partition_point(std::begin(kFields), std::end(kFields), [&](const Field& f) { return f.owner < owner; });
  for (; field != std::end(kFields) && field->owner == owner; ++field) {
    if (is_spelling_of(key, field->name)) return field;
  }
  return nullptr;
}

// OTLP has ids in hex, and protobuf's own printers in base64. Their lengths tell them apart.
std::optional<std::string> from_id(std::string_view text) {
  if (text.size() != 16 && text.size() != 32) {
    std::optional<std::string> bytes = from_base64(text);
    return bytes && (bytes->empty() || bytes->size() == 8 || bytes->size() == 16) ? bytes : std::nullopt;
  }
  std::string bytes;
  for (const char* at = text.data(); at != text.data() + text.size(); at += 2) {
    uint8_t byte = 0;
    if (std::from_chars(at, at + 2, byte, 16).ptr != at + 2) return {};
    bytes += static_cast<char>(byte);
  }
  return bytes;
}

// Unlike a ProtoWriter it keeps zeros, which mean something in a list or an attribute.
class Transcoder {
 public:
  explicit Transcoder(JsonReader& json) : json_(json) {}

  Result<std::string> read() && {
    read_members(kRequest, 0);
    INGLE_TRY(json_.status());
    if (!has_profiles_ && !stray_key_.empty())
      return fail(Fault::kBadInput, "the JSON has " + stray_key_ + ", but no \"resourceProfiles\"");
    return std::move(out_);
  }

 private:
  // Levels of objects: those above a resource's attribute, and three for each map within it.
  static constexpr int kDeepest = 6 + 3 * kDeepestValue;

  void read_members(Type owner, int depth) {
    if (depth > kDeepest) return json_.reject("the value of an attribute is nested too deeply");
    for (json_.enter_object(); const auto key = json_.next_key();) {
      const Field* field = find_field(owner, *key);
      if (field == nullptr && owner == kRequest) stray_key_ = in_quotes(*key);
      if (field == nullptr || json_.token() == "null") continue;
      if (field->type == kTooOld || (field->type == kValueType && json_.at_array())) {
        json_.reject(too_old("1.7 or older"));
      } else if (field->repeats) {
        for (json_.enter_array(); json_.next_item();) read_value(*field, depth);
      } else {
        read_value(*field, depth);
      }
      has_profiles_ = has_profiles_ || field->type == kResourceProfiles;
    }
  }

  void read_value(const Field& field, int depth) {
    switch (field.type) {
      case kInteger:
        return write_number(field.number, integer());
      case kFixed64:
        return write_fixed64(field.number, integer());
      case kBool:
        if (json_.token() != "true" && json_.token() != "false") json_.reject("expected true or false");
        return write_number(field.number, json_.token() == "true" ? 1 : 0);
      case kDouble:
        // "NaN" and "Infinity" come in quotes, and a label has them as text anyway.
        if (json_.at_string()) return write_bytes(1, json_.text());
        return write_fixed64(field.number, std::bit_cast<uint64_t>(as_double(json_.number().value_or(0.0))));
      case kText:
        return write_bytes(field.number, json_.text());
      case kBase64:
        return write_decoded(field.number, from_base64(json_.text()), "expected base64");
      case kId:
        return write_decoded(field.number, from_id(json_.text()), "expected an id of 16 or 32 hex digits");
      default:
        return read_message(field, depth);
    }
  }

  // Its length gets five bytes, whatever it turns out to be.
  void read_message(const Field& field, int depth) {
    constexpr size_t kLengthBytes = 5;
    write_tag(field.number, WireType::kBytes);
    const size_t start = out_.size();
    out_.append(kLengthBytes, '\0');
    read_members(field.type, depth + 1);
    const size_t length = out_.size() - start - kLengthBytes;
    for (size_t i = 0; i < kLengthBytes; ++i)
      out_[start + i] = static_cast<char>((length >> (7 * i) & 0x7F) | (i + 1 < kLengthBytes ? 0x80 : 0));
  }

  // Signed or not: the kernel's addresses take all 64 bits.
  uint64_t integer() {
    std::string_view digits = json_.token();
    if (digits.size() > 2 && digits.front() == '"') digits = digits.substr(1, digits.size() - 2);
    uint64_t value = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
    if (error == std::errc() && end == digits.data() + digits.size()) return value;
    return static_cast<uint64_t>(json_.integer().value_or(0));
  }

  void write_tag(uint8_t field, WireType type) { out_ += static_cast<char>(field << 3 | static_cast<uint8_t>(type)); }

  void write_number(uint8_t field, uint64_t value) {
    write_tag(field, WireType::kVarint);
    append_varint(out_, value);
  }

  void write_fixed64(uint8_t field, uint64_t value) {
    write_tag(field, WireType::kFixed64);
    for (int shift = 0; shift < 64; shift += 8) out_ += static_cast<char>(value >> shift);
  }

  void write_bytes(uint8_t field, std::string_view bytes) {
    write_tag(field, WireType::kBytes);
    append_sized_bytes(out_, bytes);
  }

  void write_decoded(uint8_t field, const std::optional<std::string>& bytes, std::string_view otherwise) {
    bytes ? write_bytes(field, *bytes) : json_.reject(otherwise);
  }

  JsonReader& json_;
  std::string out_;
  std::string stray_key_;  // Of the outermost object.
  bool has_profiles_ = false;
};

}  // namespace

bool has_otlp_keys(const JsonKeys& keys) {
  if (keys.has_outer("resourceProfiles") || keys.has_outer("resource_profiles")) return true;
  const auto is_table = [](std::string_view key) { return find_field(kDictionary, key) != nullptr; };
  return keys.has_outer("dictionary") && std::any_of(keys.all.begin(), keys.all.end(), is_table);
}

std::optional<size_t> json_length(std::string_view text) {
  const bool is_one_line = text.starts_with("{\"");
  size_t depth = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '{' || c == '[') ++depth;
    if ((c == '}' || c == ']') && --depth == 0) return at + 1;
    if (c == '\n' && is_one_line && text.substr(at + 1).starts_with("{\"resource")) return {};  // The next message.
    if (c != '"') continue;
    for (++at; at < text.size() && text[at] != '"'; at += text[at] == '\\' ? 2 : 1) {
      if (text[at] == '\n') return {};
    }
  }
  return {};
}

Result<Message> parse_json(std::string_view text, const Limits& limits, std::vector<std::string>& warnings) {
  text = trim(text);
  if (text.empty() || (text.starts_with('{') && trim(text.substr(1)) == "}")) return parse("", {});
  if (!text.starts_with('{') || !trim(text.substr(1)).starts_with('"'))
    return fail(Fault::kBadInput, "this is no JSON object; it starts with " + in_quotes(text.substr(0, 40)));
  INGLE_ASSIGN(Input input, Input::of_bytes(text, limits));
  INGLE_ASSIGN(JsonReader json, JsonReader::open(input, [](const JsonKeys& /*keys*/) { return true; }));
  INGLE_ASSIGN(const std::string bytes, Transcoder(json).read());
  warnings.insert(warnings.end(), json.warnings().begin(), json.warnings().end());
  return parse(bytes, Layout::kAttributesFirst);
}

}  // namespace ingle::otlp

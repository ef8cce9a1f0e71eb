#include "runs/submission.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/text.h"
#include "lnt/reader.h"
#include "runs/base64.h"
#include "runs/limits.h"
#include "runs/uuid.h"

namespace ingle::runs {
namespace {

Failure mistake(std::string message) { return fail(Fault::kBadInput, std::move(message)); }

Status expect(const Json& json, Json::Kind kind) {
  constexpr std::string_view kKinds[] = {"null", "true or false", "a number", "a string", "a list", "an object"};
  if (json.kind == kind) return {};
  return mistake(fmt::format("expected {}, but found {}", kKinds[kind], kKinds[json.kind]));
}

// The member of an object, or null if it has none.
const Json* find(const Json& object, std::string_view key) {
  const auto has_key = [&](const Json& member) { return member.key == key; };
  const auto found = std::find_if(object.items.begin(), object.items.end(), has_key);
  return found == object.items.end() ? nullptr : &*found;
}

Status require(const Json& object, std::initializer_list<std::string_view> keys) {
  INGLE_TRY(expect(object, Json::kObject));
  for (const std::string_view key : keys) {
    if (find(object, key) == nullptr) return mistake(fmt::format("the key \"{}\" is missing", key));
  }
  return {};
}

// A failure of `read` is given the key of its member.
template <class Read>
Status read_members(const Json& object, Read read) {
  INGLE_TRY(expect(object, Json::kObject));
  for (const Json& member : object.items) {
    if (Status status = read(member); !status) return in_context(printable(member.key.substr(0, 100)), status);
  }
  return {};
}

Status check_name(std::string_view name) {
  if (name.empty()) return mistake("a name cannot be empty");
  if (name.size() > kMaxNameBytes) return mistake(fmt::format("a name can have {} bytes at most", kMaxNameBytes));
  for (std::string_view rest = name; !rest.empty(); rest.remove_prefix(utf8_length(rest))) {
    if (rest[0] == '\0' || utf8_length(rest) == 0) return mistake(in_quotes(name) + " has a NUL, or is not UTF-8");
  }
  return {};
}

template <class T>
std::optional<T> parse_all(std::string_view text) {
  T number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

// 8 and 8.0 are the same value.
Value number_of(std::string_view text) {
  if (const auto integer = parse_all<int64_t>(text)) return *integer;
  if (const auto large = parse_all<uint64_t>(text)) return *large;
  const double real = parse_all<double>(text).value_or(0);  // Only one that is too near to 0 is left to fail.
  if (std::abs(real) < 0x1p63 && real == std::floor(real)) return static_cast<int64_t>(real);
  return real;
}

Result<Value> read_value(const Json& json) {
  if (json.kind == Json::kNull) return mistake("a metric cannot be null; leave it out");
  if (json.kind == Json::kText) return Value(std::string(json.text));
  if (json.kind == Json::kBoolean) return Value(json.text == "true");
  INGLE_TRY(expect(json, Json::kNumber));
  return number_of(json.text);
}

Status read_fields(const Json& object, Fields& fields) {
  return read_members(object, [&](const Json& field) -> Status {
    INGLE_TRY(check_name(field.key));
    fields.erase(std::string(field.key));
    if (field.kind == Json::kList || field.kind == Json::kObject)
      return mistake("a field is a string, a number, or true or false");
    if (field.kind == Json::kNull) return {};
    INGLE_ASSIGN(fields[std::string(field.key)], read_value(field));
    return {};
  });
}

// `name` is empty unless it is stored already.
Status read_identity(const Json& json, std::string& name) {
  INGLE_TRY(expect(json, Json::kText));
  if (!name.empty() && name != json.text) return mistake("it cannot be changed");
  name = json.text;
  return check_segment(name);
}

Status read_ordinal(const Json& json, Commit& commit) {
  commit.ordinal.reset();
  if (json.kind == Json::kNull) return {};
  INGLE_TRY(expect(json, Json::kNumber));
  const Value number = number_of(json.text);
  if (!std::holds_alternative<int64_t>(number)) return mistake("expected a whole number that fits 64 bits");
  commit.ordinal = std::get<int64_t>(number);
  return {};
}

Status read_tag(const Json& json, Commit& commit) {
  commit.tag.reset();
  if (json.kind == Json::kNull) return {};
  INGLE_TRY(expect(json, Json::kText));
  commit.tag = std::string(json.text);
  return json.text.empty() ? Status() : check_name(json.text);
}

// `length` is that of the test's lists so far, or 0.
Status read_metric(const Json& json, size_t& length, Test& test) {
  INGLE_TRY(check_name(json.key));
  std::vector<Value>& values = test.metrics[std::string(json.key)];
  if (json.kind != Json::kList) {
    INGLE_ASSIGN(values.emplace_back(), read_value(json));
    return {};
  }
  if (json.items.empty()) return mistake("a list of values cannot be empty");
  if (length != 0 && length != json.items.size())
    return mistake(fmt::format("the lists of one test must be equally long, not {} and {}", length, json.items.size()));
  length = json.items.size();
  for (const Json& item : json.items) {
    INGLE_ASSIGN(values.emplace_back(), read_value(item));
  }
  return {};
}

Status read_profile(const Json& json, std::string_view test, Submission& submission) {
  if (json.kind == Json::kNull) return {};
  INGLE_TRY(expect(json, Json::kText));
  INGLE_ASSIGN(std::string blob, decode_base64(json.text));
  if (Status checked = lnt::check_submission(blob); !checked) {
    constexpr std::string_view kSaidByTheKey = "the profile: ";
    Error error = checked.error();
    if (error.message.starts_with(kSaidByTheKey)) error.message.erase(0, kSaidByTheKey.size());
    return fail(error.fault == Fault::kTooLarge ? Fault::kBadInput : error.fault, std::move(error.message));
  }
  const bool is_version2 = lnt::form_of(blob) == lnt::Form::kVersion2;
  submission.run.profiles.push_back(
      {.test = std::string(test), .form = is_version2 ? BlobForm::kVersion2 : BlobForm::kGzippedJson});
  submission.blobs.push_back(std::move(blob));
  return {};
}

Status read_test(const Json& json, Submission& submission) {
  INGLE_TRY(require(json, {"name"}));
  const Json& name = *find(json, "name");
  Test& test = submission.run.tests.emplace_back(Test{std::string(name.text)});
  size_t length = 0;
  return read_members(json, [&](const Json& member) -> Status {
    if (member.key == "profile") return read_profile(member, test.name, submission);
    if (member.key != "name") return read_metric(member, length, test);
    INGLE_TRY(expect(member, Json::kText));
    return check_name(member.text);
  });
}

Status read_tests(const Json& list, Submission& submission) {
  INGLE_TRY(expect(list, Json::kList));
  for (size_t i = 0; i < list.items.size(); ++i) {
    const Status status = read_test(list.items[i], submission);
    if (status) continue;
    const Json* name = find(list.items[i], "name");
    const bool is_named = name != nullptr && name->kind == Json::kText;
    return in_context(is_named ? in_quotes(name->text) : fmt::format("number {}", i + 1), status);
  }
  std::vector<Test>& tests = submission.run.tests;
  std::sort(tests.begin(), tests.end(), [](const Test& a, const Test& b) { return a.name < b.name; });
  const auto twice =
      std::adjacent_find(tests.begin(), tests.end(), [](const Test& a, const Test& b) { return a.name == b.name; });
  if (twice == tests.end()) return {};
  return mistake(in_quotes(twice->name) + " is there twice; give its repetitions as lists of values");
}

Status read_uuid(const Json& json, NewRun& run) {
  if (json.kind == Json::kNull) return {};
  INGLE_TRY(expect(json, Json::kText));
  if (!is_uuid(json.text)) return mistake(in_quotes(json.text) + " is not hex digits grouped 8-4-4-4-12");
  run.uuid = to_lower(json.text);
  return {};
}

Status read_part(const Json& part, Submission& submission) {
  NewRun& run = submission.run;
  if (part.key == "format_version") return {};
  if (part.key == "uuid") return read_uuid(part, run);
  if (part.key == "tests") return read_tests(part, submission);
  if (part.key == "machine") {
    INGLE_TRY(require(part, {"name"}));
    return apply_changes(part, run.machine);
  }
  if (part.key == "commit") {
    INGLE_TRY(require(part, {"value"}));
    return apply_changes(part, run.commit);
  }
  if (part.key != "run_parameters")
    return mistake("there is no such key; what else describes a run goes in run_parameters");
  INGLE_TRY(expect(part, Json::kObject));
  run.parameters = part.serialize();
  return {};
}

}  // namespace

Status check_segment(std::string_view name) {
  INGLE_TRY(check_name(name));
  if (name.find('/') == std::string_view::npos && name != "." && name != "..") return {};
  return mistake(in_quotes(name) + " cannot stand in a path: it has a /, or is . or ..");
}

Status apply_changes(const Json& changes, Machine& machine) {
  return read_members(changes, [&](const Json& member) -> Status {
    if (member.key == "name") return read_identity(member, machine.name);
    if (member.key == "fields") return read_fields(member, machine.fields);
    if (member.key != "tracked") return mistake("there is no such key; what else describes a machine goes in fields");
    machine.tracked = member.text == "true";
    return expect(member, Json::kBoolean);
  });
}

Status apply_changes(const Json& changes, Commit& commit) {
  return read_members(changes, [&](const Json& member) -> Status {
    if (member.key == "value") return read_identity(member, commit.value);
    if (member.key == "fields") return read_fields(member, commit.fields);
    if (member.key == "ordinal") return read_ordinal(member, commit);
    if (member.key == "tag") return read_tag(member, commit);
    return mistake("there is no such key; what else describes a commit goes in fields");
  });
}

Result<Submission> read_submission(std::string_view json) {
  INGLE_ASSIGN(const JsonTree tree, parse_json_object(json));
  const Json* version = find(tree.root, "format_version");
  if (version == nullptr || version->kind != Json::kText || version->text != "5")
    return mistake("format_version: it must be the string \"5\"; the reports of LNT 4 are not read");
  INGLE_TRY(require(tree.root, {"machine", "commit", "tests"}));
  Submission submission;
  INGLE_TRY(read_members(tree.root, [&](const Json& part) { return read_part(part, submission); }));
  return submission;
}

}  // namespace ingle::runs

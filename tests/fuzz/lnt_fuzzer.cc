// An input is an LNT profile in any form, a bare pickle, a re-packed file, or one of its records. Each reader tries it.
#include "base/text.h"
#include "fuzzer.h"
#include "lnt/compression.h"
#include "lnt/packed.h"
#include "lnt/records.h"
#include "lnt/sections.h"
#include "lnt/version1.h"
#include "lnt/writer.h"

namespace ingle::fuzz {
namespace {

using namespace lnt;

// Low enough for small inputs to reach.
constexpr ReadOptions kOptions = {.max_expanded_bytes = 100'000,
                                  .max_function_instructions = 1000,
                                  .max_model_bytes = 200'000,
                                  .max_repack_bytes = 400'000,
                                  .admits_version1 = true};

Status expect(bool holds, const char* promise) {
  if (holds) return {};
  return fail(Fault::kInternal, std::string("it is not true that ") + promise);
}

Status check_refusal(const Error& error) {
  const bool blames_input = error.fault == Fault::kBadInput || error.fault == Fault::kTooLarge;
  return in_context(printable(error.message), expect(blames_input && printable(error.message) == error.message,
                                                     "a refusal blames the input, and is printable"));
}

Status check_function(const Expanded& expanded, size_t position, std::string_view packed) {
  const Function& function = expanded.index().functions[position];
  INGLE_TRY(expect(find_function(expanded.index(), function.name) == position, "functions are sorted and distinct"));
  const Result<Code> code = expanded.code(position);
  const auto again = read_packed_function(ranges_of(packed), function.name);
  if (!code) {
    INGLE_TRY(expect(!again && again.error().message == code.error().message, "re-packing keeps a failure"));
    return check_refusal(code.error());
  }
  INGLE_TRY(expect(code->instructions.size() == function.length, "a function has its length"));
  return expect(again && *again && (*again)->index.functions[0] == function && (*again)->code[0] == *code,
                "re-packing keeps a function");
}

Status check_repacking(const Expanded& expanded) {
  const Result<std::string> packed = repack(expanded);
  if (!packed) return check_refusal(packed.error());
  INGLE_ASSIGN(const Index index, read_packed_index(ranges_of(*packed)));
  INGLE_TRY(expect(index == expanded.index(), "re-packing keeps the index"));
  for (size_t i = 0; i < index.functions.size(); ++i) INGLE_TRY(check_function(expanded, i, *packed));
  return {};
}

// The other forms can hold what version 2 cannot.
Status check_writing(const Document& document, bool is_version2) {
  const Result<std::string> blob = write_version2(document);
  if (!blob) return check_refusal(blob.error());
  INGLE_ASSIGN(const Document again, read_document(*blob));
  if (is_version2) return expect(again == document, "version 2 is written as it was read");
  return expect(again.index.functions.size() == document.index.functions.size(), "writing keeps every function");
}

Status try_profile(std::string_view blob) {
  const Result<Expanded> expanded = Expanded::of(blob, kOptions);
  if (!expanded) return check_refusal(expanded.error());
  INGLE_TRY(check_repacking(*expanded));
  const Result<Document> document = read_document(blob, kOptions);
  return document ? check_writing(*document, form_of(blob) == Form::kVersion2) : check_refusal(document.error());
}

Status try_input(std::string_view input) {
  read_function_record(input);
  read_index_record(input);
  static_cast<void>(read_packed_function(ranges_of(input), "main"));
  static_cast<void>(read_packed_index(ranges_of(input)));
  if (form_of(input)) return try_profile(input);
  Result<Document> document = read_pickled_profile(input, kOptions);
  return document ? check_repacking(Expanded(std::move(*document))) : check_refusal(document.error());
}

// The table is corrected, and a section under bzip2 is compressed again.
std::string change_section(Sections sections, Mutator& mutator) {
  const size_t section = mutator.below(kSectionCount);
  Budget budget(kOptions.max_expanded_bytes);
  Expansion content;
  const bool expands = expand_bzip2("", sections[section], budget, content).has_value();
  std::string body = Mutator::change_bytes(std::string(expands ? content.bytes() : sections[section]));
  if (expands) body = compress_bzip2(body);
  sections[section] = body;
  return join_sections(sections);
}

// A file or a record of the re-packed form.
std::string packed_part(const Expanded& expanded, Mutator& mutator) {
  const Index& index = expanded.index();
  if (mutator.one_in(3)) return repack(expanded).value_or("");
  if (index.functions.empty() || mutator.one_in(2)) return index_record(index, true);
  Allowance allowance(kOptions.max_model_bytes);
  Rows rows;
  std::string record;
  if (expanded.source().read_rows(0, allowance, rows)) write_function_record(record, index.functions[0], rows);
  return record;
}

std::string change_input(std::string_view input, Mutator& mutator) {
  if (mutator.one_in(5)) return Mutator::change_bytes(std::string(input));
  if (mutator.one_in(50)) {
    if (const auto expanded = Expanded::of(input, kOptions)) return packed_part(*expanded, mutator);
  }
  if (const auto sections = split_sections(input)) return change_section(*sections, mutator);
  Budget budget(kOptions.max_expanded_bytes);
  Expansion content;
  const std::optional<Form> form = form_of(input);
  if (form == Form::kJson) return mutator.change_text(input);
  const bool expands = (form == Form::kVersion1 && expand_zlib("", input, budget, content)) ||
                       (form == Form::kGzipJson && expand_gzip("", input, budget, content));
  return Mutator::change_bytes(std::string(expands ? content.bytes() : input));
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  require(try_input(as_text(data, size)));
  return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size, unsigned seed) {
  Mutator mutator(seed);
  return hand_back(change_input(as_text(data, size), mutator), data, size, max_size);
}
// NOLINTEND(readability-identifier-naming)

}  // namespace ingle::fuzz

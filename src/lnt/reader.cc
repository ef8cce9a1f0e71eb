#include "lnt/reader.h"

#include <fmt/core.h>

#include "base/gzip.h"
#include "base/out_of_memory.h"
#include "base/text.h"
#include "lnt/json_form.h"
#include "lnt/rows.h"
#include "lnt/sections.h"
#include "lnt/version1.h"
#include "lnt/version2.h"

namespace ingle::lnt {
namespace {

constexpr std::string_view kWhole = "the profile";

class DocumentSource : public Expanded::Source {
 public:
  explicit DocumentSource(Document document) : Source({}), document_(std::move(document)) {}

  const Index& index() const override { return document_.index; }

  // It is all in memory already, so no allowance is needed.
  Status read_rows(size_t position, Allowance& /*allowance*/, Rows& rows) const override {
    const Code& code = document_.code[position];
    std::vector<std::optional<size_t>> columns;
    for (const Counter& counter : document_.index.functions[position].counters) {
      const bool in_place = columns.size() < code.counters.size() && code.counters[columns.size()] == counter.name;
      columns.push_back(in_place ? columns.size() : find_counter(code, counter.name));
    }
    rows = {};
    for (const Instruction& instruction : code.instructions) {
      rows.addresses.push_back(instruction.address);
      rows.texts.emplace_back(instruction.text);
      for (const auto& column : columns) rows.values.push_back(column ? instruction.values[*column] : 0);
    }
    return {};
  }

 private:
  Document document_;
};

Result<Form> admit(std::string_view blob, const ReadOptions& options) {
  if (blob.empty()) return damage(kWhole, "it is empty");
  if (blob.size() > options.max_blob_bytes) return past_limit(kWhole, "its size", options.max_blob_bytes);
  const std::optional<Form> form = form_of(blob);
  if (!form) {
    return damage(kWhole, fmt::format("it starts with {}, and so is neither LNT's version 2 nor gzipped JSON",
                                      in_quotes(blob.substr(0, 8))));
  }
  if (*form == Form::kVersion1 && !options.admits_version1) return damage(kWhole, kVersion1Refusal);
  return *form;
}

// Of a form that has no index of its own.
Result<Document> read_whole(Form form, std::string_view blob, const ReadOptions& options) {
  if (form == Form::kVersion1) return read_version1(blob, options);
  return form == Form::kGzipJson ? read_gzip_json(blob) : read_json(blob);
}

Result<Document> read_every_function(const Expanded::Source& source) {
  Document document{.index = source.index()};
  Allowance allowance(source.options().max_model_bytes);
  Rows rows;
  for (const Function& function : document.index.functions) {
    INGLE_TRY(source.read_rows(document.code.size(), allowance, rows));
    if (!allowance.take(function.length * sizeof(Instruction))) return allowance.refusal(part_name(kFunctions));
    document.code.push_back(to_code(function, rows));
  }
  return document;
}

}  // namespace

std::optional<Form> form_of(std::string_view blob) {
  if (blob.starts_with(kVersion2Byte)) return Form::kVersion2;
  if (is_gzip(blob)) return Form::kGzipJson;
  // LNT writes the first. The others are zlib at other levels.
  for (const std::string_view zlib : {"\x78\x9C", "\x78\x01", "\x78\x5E", "\x78\xDA"}) {
    if (blob.starts_with(zlib)) return Form::kVersion1;
  }
  if (trim(blob).starts_with('{')) return Form::kJson;
  return {};
}

Status check_submission(std::string_view blob) {
  INGLE_ASSIGN(const Form form, admit(blob, {}));
  if (form == Form::kJson) return damage(kWhole, "it is plain JSON; compress it with gzip");
  if (form == Form::kGzipJson) INGLE_TRY(read_index(blob));
  return {};
}

Result<Index> read_index(std::string_view blob, const ReadOptions& options) {
  return catching_out_of_memory([&]() -> Result<Index> {
    INGLE_ASSIGN(const Form form, admit(blob, options));
    if (form == Form::kVersion2) return read_version2_index(blob, options);
    INGLE_ASSIGN(Document document, read_whole(form, blob, options));
    return std::move(document.index);
  });
}

Result<Expanded> Expanded::of(std::string_view blob, const ReadOptions& options) {
  return catching_out_of_memory([&]() -> Result<Expanded> {
    INGLE_ASSIGN(const Form form, admit(blob, options));
    if (form != Form::kVersion2) {
      INGLE_ASSIGN(Document document, read_whole(form, blob, options));
      return Expanded(std::move(document));
    }
    INGLE_ASSIGN(auto source, expand_version2(blob, options));
    return Expanded(std::move(source));
  });
}

Expanded::Expanded(Document document) : source_(std::make_shared<DocumentSource>(std::move(document))) {}

const Index& Expanded::index() const { return source_->index(); }

Result<Code> Expanded::code(size_t function) const {
  return catching_out_of_memory([&]() -> Result<Code> {
    Allowance allowance(source_->options().max_model_bytes);
    Rows rows;
    INGLE_TRY(source_->read_rows(function, allowance, rows));
    return to_code(index().functions[function], rows);
  });
}

Result<Document> read_document(std::string_view blob, const ReadOptions& options) {
  return catching_out_of_memory([&]() -> Result<Document> {
    INGLE_ASSIGN(const Form form, admit(blob, options));
    if (form != Form::kVersion2) return read_whole(form, blob, options);
    INGLE_ASSIGN(const auto source, expand_version2(blob, options));
    return read_every_function(*source);
  });
}

}  // namespace ingle::lnt

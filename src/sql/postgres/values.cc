#include "sql/postgres/values.h"

#include <algorithm>

#include "base/text.h"

namespace ingle::sql {
namespace {

// From pg_type.
constexpr Oid kBytea = 17;
constexpr Oid kBigint = 20;
constexpr Oid kNumeric = 1700;

constexpr int kBinary = 1;

int64_t big_endian(std::string_view bytes) {
  uint64_t value = !bytes.empty() && static_cast<int8_t>(bytes.front()) < 0 ? UINT64_MAX : 0;
  for (const char byte : bytes) value = value << 8 | static_cast<uint8_t>(byte);
  return static_cast<int64_t>(value);
}

// A numeric is 16-bit words: the number of digits, the weight of the first, the sign, the scale, and then the digits
// in base 10,000, without the zeros at their end.
int64_t whole_part(std::string_view numeric) {
  const auto word = [&](size_t index) { return big_endian(numeric.substr(std::min(2 * index, numeric.size()), 2)); };
  uint64_t value = 0;
  for (int64_t digit = 0; digit <= word(1); ++digit) value = value * 10'000 + word(4 + digit);
  return static_cast<int64_t>(word(2) == 0 ? value : -value);
}

// The length of the quotation or comment that `sql` starts with, or else 1.
size_t unbroken_length(std::string_view sql) {
  const bool is_quoted = sql.front() == '\'' || sql.front() == '"';
  if (!is_quoted && !sql.starts_with("--")) return 1;
  return std::min(sql.find(is_quoted ? sql.front() : '\n', 1), sql.size() - 1) + 1;
}

// Writes ? and ?N as $N. A null goes into the text, where PostgreSQL lets it be of any type.
std::string with_numbered_parameters(std::string_view sql, std::string_view kinds) {
  std::string text;
  size_t highest = 0;
  while (!sql.empty()) {
    if (sql.front() != '?') {
      const size_t length = unbroken_length(sql);
      text += sql.substr(0, length);
      sql.remove_prefix(length);
      continue;
    }
    size_t number = 0;
    for (sql.remove_prefix(1); !sql.empty() && is_digit(sql.front()); sql.remove_prefix(1))
      number = number * 10 + (sql.front() - '0');
    if (number == 0) number = highest + 1;
    highest = std::max(highest, number);
    text += number <= kinds.size() && kinds[number - 1] == 'n' ? "NULL" : '$' + std::to_string(number);
  }
  return text;
}

}  // namespace

Arguments::Arguments(Parameters parameters) {
  for (const Parameter& parameter : parameters) {
    const size_t before = bytes_.size();
    if (const auto* integer = std::get_if<int64_t>(&parameter)) {
      kinds_ += 'i';
      for (int shift = 56; shift >= 0; shift -= 8) bytes_ += static_cast<char>(*integer >> shift);
    } else if (const auto* bytes = std::get_if<std::string_view>(&parameter)) {
      kinds_ += 'b';
      bytes_ += *bytes;
    } else {
      kinds_ += 'n';
    }
    sizes_.push_back(static_cast<int>(bytes_.size() - before));
  }
}

int Arguments::send_prepare(PGconn* connection, const std::string& name, std::string_view sql) const {
  std::vector<Oid> types;
  for (const char kind : kinds_) types.push_back(kind == 'b' ? kBytea : kBigint);
  return PQsendPrepare(connection, name.c_str(), with_numbered_parameters(sql, kinds_).c_str(),
                       static_cast<int>(types.size()), types.data());
}

int Arguments::send_execute(PGconn* connection, const std::string& name) const {
  std::vector<const char*> values(kinds_.size());
  const std::vector<int> formats(kinds_.size(), kBinary);
  size_t offset = 0;
  for (size_t i = 0; i < values.size(); offset += sizes_[i++])
    values[i] = kinds_[i] == 'n' ? nullptr : bytes_.data() + offset;
  return PQsendQueryPrepared(connection, name.c_str(), static_cast<int>(values.size()), values.data(), sizes_.data(),
                             formats.data(), kBinary);
}

int64_t PostgresRow::integer(int column) const {
  return PQftype(answer_, column) == kNumeric ? whole_part(bytes(column)) : big_endian(bytes(column));
}

std::string_view PostgresRow::bytes(int column) const {
  return {PQgetvalue(answer_, row_, column), static_cast<size_t>(PQgetlength(answer_, row_, column))};
}

}  // namespace ingle::sql

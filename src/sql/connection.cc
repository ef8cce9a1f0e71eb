#include "sql/connection.h"

namespace ingle::sql {

Result<std::optional<int64_t>> Connection::integer(const char* sql, Parameters parameters) {
  std::optional<int64_t> value;
  INGLE_TRY(run(sql, parameters, [&](const Row& row) {
    if (!value) value = row.integer(0);
    return Status();
  }));
  return value;
}

std::string integer_list(std::span<const int64_t> integers) {
  std::string list = "[";
  for (const int64_t integer : integers) list.append(list.size() > 1 ? "," : "").append(std::to_string(integer));
  return list + ']';
}

}  // namespace ingle::sql

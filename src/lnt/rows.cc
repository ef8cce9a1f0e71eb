#include "lnt/rows.h"

namespace ingle::lnt {

Code to_code(const Function& function, const Rows& rows) {
  Code code{.counters = names_of(function.counters)};
  code.instructions.reserve(rows.addresses.size());
  const double* values = rows.values.data();
  for (size_t i = 0; i < rows.addresses.size(); ++i, values += code.counters.size()) {
    code.instructions.push_back(
        {rows.addresses[i], std::string(rows.texts[i]), std::vector<double>(values, values + code.counters.size())});
  }
  return code;
}

}  // namespace ingle::lnt

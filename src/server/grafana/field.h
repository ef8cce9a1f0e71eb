#pragma once

#include <cstdint>
#include <string_view>

namespace ingle::grafana {

// A field of a message, as its schema has it.
struct Field {
  uint32_t number = 0;
  std::string_view name;  // As JSON spells it: "labelSelector" for label_selector.
};

}  // namespace ingle::grafana

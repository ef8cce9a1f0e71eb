// The parts of one line of Julia's Profile.print.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace ingle::julia {

inline constexpr std::string_view kBar = "╎";
inline constexpr std::string_view kEllipsis = "…";

struct NodeLine {
  uint64_t indent = 0;  // Greater than that of its parent.
  int64_t count = 0;    // Of itself and all that it calls.
  std::string_view file;
  int64_t line = 0;
  std::string_view function;  // Without its signature. Empty if it is unknown.
  uint64_t address = 0;       // Only of an unknown function.
};

// " 3╎    ╎ +2 10  @Base/int.jl:83  <(x::Int64, y::Int64)". Old versions print no bars, and ";" after the line number.
std::optional<NodeLine> parse_node(std::string_view line);

// Without the colours and links that a terminal is sent.
std::string without_escapes(std::string_view line);

}  // namespace ingle::julia

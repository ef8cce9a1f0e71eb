#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "profile/call_tree.h"

namespace ingle {

// Where in the source a frame is. Empty and zero mean unknown.
struct Place {
  std::string function;
  std::string file;
  int64_t line = 0;

  bool operator==(const Place&) const = default;
};

// Splits a frame of a format that has nothing but text: "f (a.py:1)", "f at a.go:1", "f - a.rb:1", "f a.js:1:9",
// "a.py:f:1" or "pkg/Class.f:1". Any other text is all function.
Place parse_place(std::string_view text);

// The frame's own file and line, or else those in its name.
Place place_of(const CallTree& tree, FrameId frame);

// The word that a function's declaration must hold: "Run" of "main.(*T).Run". Empty for closures, operators and the
// like, which have none.
std::string declared_name(std::string_view function);

}  // namespace ingle

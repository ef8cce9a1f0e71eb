// Tells what a frame's name says of its code from what only says where that code happens to be.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace ingle {

inline constexpr size_t kLongestMinifiedName = 3;

struct NameParts {
  std::string family;             // With hashes and addresses taken out, and ordinals blanked.
  std::vector<int64_t> ordinals;  // Of closures, lambdas and generated classes, outermost first.
  bool hashed = false;            // A hash is all that tells it from others of its family, so they have no order.
};

NameParts split_name(std::string_view function);

// Without what a compiler adds to the copies and parts of one function, such as ".isra.0" or " [clone .cold]".
std::string_view without_clone_marks(std::string_view function);

// Go puts a module's major version in its path, and so in every name: "a.org/m/v2.F", "gopkg.in/m%2ev2.F".
std::string without_major_version(std::string_view name);

// A JavaScript function's name without what bundlers and compilers make up anew in each build: the "$1" that tells two
// variables apart, a "_proto2." in front, and in a minified file any short name in front.
std::string without_made_up_parts(std::string_view function, bool is_minified);

// Whether functions in this file are known by their name only together with the file.
bool is_script(std::string_view file);
bool is_javascript(std::string_view file);

// What stays of a script's path from one build or session to the next: "bundle.*.js", "REPL[*]".
std::string file_family(std::string_view file);

// From 0 to 1: the share of the words in the last parts of two names that both have.
double name_likeness(std::string_view a, std::string_view b);

}  // namespace ingle

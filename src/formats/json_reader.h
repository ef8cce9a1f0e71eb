// Reads the JSON of a profile from front to back, without building a tree of it and without recursion.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/input.h"
#include "base/number.h"
#include "formats/json_text.h"

namespace ingle {

// It stands at one value, which may be read once or passed over. A null reads as absent or empty. The first failure is
// kept for status(), and after it there are no more keys or items, so a caller need check only once.
//
//   for (json.enter_object(); const auto key = json.next_key();) {
//     if (*key == "samples") for (json.enter_array(); json.next_item();) add(json.integer());
//   }
class JsonReader {
 public:
  // At the value that find_json() finds.
  static Result<JsonReader> open(Input& input, JsonTest is_wanted);

  JsonReader(JsonReader&& other) noexcept;
  JsonReader& operator=(JsonReader&& other) noexcept;
  ~JsonReader();

  bool at_object();
  bool at_array();
  bool at_string();

  // What is entered must be read to its end, where next_key() or next_item() yields nothing and leaves it.
  void enter_object();
  void enter_array();
  std::optional<std::string_view> next_key();
  bool next_item();

  // Texts last until rewind().
  std::string_view text();
  // These two also take a number in quotes.
  std::optional<Number> number();
  std::optional<int64_t> integer();
  // The spelling of a string or a number, for ids that may be either.
  std::string_view token();

  // Back to the outermost value, for what had to wait for a later key.
  void rewind();

  // Fails at the present place.
  void reject(std::string_view cause);
  void reject(Failure failure);
  bool failed() const;
  Status status() const;

  const std::vector<std::string>& warnings() const;

 private:
  struct State;
  explicit JsonReader(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace ingle

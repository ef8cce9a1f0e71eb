// Everything that samples refer to: strings, mappings, functions and locations. Each is checked and hashed by its
// content once for each profile, so that a sample's key does not depend on the file's numbering.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "delta/buffer.h"
#include "delta/ids.h"
#include "delta/key.h"
#include "delta/layout.h"

namespace ingle::delta {

// A position in the string table.
using Text = uint32_t;

class Strings {
 public:
  Status read(const Layout& layout, uint64_t seed);

  // Returns 0, the empty string, for an index that is out of range.
  Text check(uint64_t index, Damage& damage) const {
    if (index < size_) [[likely]] {
      return static_cast<Text>(index);
    }
    damage.note("string {} is used, but not defined", index);
    return 0;
  }

  Key key(Text text) const { return keys_[text]; }
  bool is_empty(Text text) const { return keys_[text] == keys_[0]; }

  // The output has the kept strings, and blanks in place of the others.
  Text keep(Text text) {
    kept_[text] = true;
    return text;
  }
  bool is_kept(Text text) const { return kept_[text]; }

  size_t bytes() const { return keys_.bytes() + kept_.bytes(); }

 private:
  size_t size_ = 0;
  Buffer<Key> keys_;
  Buffer<bool> kept_;
};

// Items are numbered from 1 in file order, as in Ids.
class Tables {
 public:
  struct Function {
    Key key;
    Text name;
    Text system_name;
    Text file;
  };

  // Keeps the strings of every mapping, since all mappings are written.
  Status read(const Layout& layout, Strings& strings, uint64_t seed);

  // The main binary's, or the empty string.
  Text build_id() const { return build_id_; }

  const Ids& location_ids() const { return location_ids_; }
  const WideKey* location_keys() const { return location_keys_.data(); }
  std::span<const uint32_t> functions_of(Frame location) const {
    return {lines_.data() + line_ends_[location - 1], lines_.data() + line_ends_[location]};
  }
  const Function& function(uint32_t item) const { return functions_[item]; }

  size_t bytes() const;

 private:
  struct Mapping {
    Key key;
    uint64_t start;
  };

  void read_mapping(size_t item, std::string_view message, Strings& strings, Damage& damage);
  void read_function(size_t item, std::string_view message, const Strings& strings, Damage& damage);
  void read_location(size_t item, std::string_view message, Damage& damage);
  Key read_line(std::string_view message, Damage& damage);

  Ids mapping_ids_;
  Ids function_ids_;
  Ids location_ids_;
  Buffer<Mapping> mappings_;
  Buffer<Function> functions_;
  Buffer<WideKey> location_keys_;
  Buffer<uint32_t> line_ends_;   // For each location, in lines_.
  std::vector<uint32_t> lines_;  // The function of each line.
  Text build_id_ = 0;
};

}  // namespace ingle::delta

// The stacks of both sides in one vocabulary.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compare/matching.h"
#include "compare/runs.h"
#include "profile/filter.h"

namespace ingle {

struct JointTree {
  struct Frame {
    std::string name;  // In the target's spelling where there is one.
    Both<const Site*> sites = {};
    bool base_name_is_free = true;  // No other code of the target has the base's spelling.

    // Whether `test` holds for its site on either side, unless the base's name now means something else.
    template <class Test>
    bool answers_to(Test test) const {
      const bool by_base = sites[kBase] != nullptr && base_name_is_free && test(*sites[kBase]);
      return by_base || (sites[kTarget] != nullptr && test(*sites[kTarget]));
    }
  };
  // Node 0 is the root, and a parent comes before its children.
  struct Node {
    uint32_t parent = 0;
    uint32_t frame = 0;
  };
  struct Value {
    uint32_t node = 0;
    uint32_t run = 0;
    uint32_t row = 0;  // In the profile of its side.
    double value = 0;
  };

  std::vector<Frame> frames;
  std::vector<Node> nodes;
  Both<std::vector<Value>> values;

  // It points into `trees`. Of the filter, `focus`, `ignore` and `hide` apply, by a frame's name or file on either
  // side.
  JointTree(Both<const Runs*> runs, const Both<SiteTree>& trees, const Matching& matching, const Filter& filter);

  bool has_frame(const Pattern& pattern) const;

  // By node.
  std::vector<double> self_values(size_t side) const;

  std::vector<std::string> stack_of(uint32_t node) const;  // Root first.

  // See Comparison::joint. The target's values are multiplied by `scale`.
  Profile as_profile(const SampleType& type, double scale) const;

 private:
  void narrow(const Filter& filter);
};

}  // namespace ingle

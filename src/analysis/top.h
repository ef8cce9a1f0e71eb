#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/name_tree.h"

namespace ingle {

struct FunctionCost {
  std::string name;
  Number self;      // Of the samples whose leaf it is.
  Number total;     // Of the samples that it is in. A recursive function counts once.
  FrameId frame{};  // One of its frames, where it has any.
};

enum class Order { kSelf, kTotal };

struct TopOptions {
  size_t limit = 0;  // 0 keeps every row.
  Order order = Order::kSelf;
  // "function", "line", "file", "package", or the name of a sample label. "label:file" is the label called file.
  std::string group_by = "function";

  bool annotate = false;  // Fills in `places` and `categories`.

  // The label that it groups by, if it does.
  std::optional<std::string_view> label() const;
  bool needs_lines() const { return group_by == "line" || group_by == "lines"; }
};

struct Top {
  struct Place {
    std::string package;
    std::string file;
  };

  std::vector<FunctionCost> functions;  // By the magnitude of the chosen value, then of the other, then by name.
  size_t function_count = 0;            // Before the limit. Rows whose two values are zero never count.
  std::string group_by = "function";    // What the rows are. The self and total of a label's value are equal.
  std::vector<Place> places;            // Of each row, if they are functions.
  std::vector<Number> categories;       // As category_totals() gives them.
};

Top top_functions(const Profile& profile, const Column& column, const TopOptions& options);

// The two values of every name in the tree.
std::vector<FunctionCost> costs_by_name(const NameTree& tree, const Column& column);

// Drops rows that are all zero, sorts the others, and keeps the first.
Top rank(std::vector<FunctionCost> rows, const TopOptions& options);

}  // namespace ingle

// What each function costs the whole fleet on the two sides of a bill.
#pragma once

#include <vector>

#include "compare/joint_tree.h"

namespace ingle {

// Every sample is in one place: the collector's, one account, or with no stack, only in the totals.
struct BillAccounts {
  // A frame with all that is charged to it, as for findings.
  struct Account {
    uint32_t frame = 0;
    Both<double> levels = {};
    size_t first_value = 0;  // In `values_`.

    double size() const;
  };

  BillAccounts(Both<const Runs*> sides, const JointTree& tree);

  // How much more its runs vary than chance explains, if it is in proportion to `exposures`, which are by run. Nothing
  // if there are too few runs to tell.
  std::optional<double> dispersion(const Account& account, const Both<std::vector<double>>& exposures,
                                   bool is_share) const;

  std::vector<Account> accounts;  // The largest first.
  Both<double> totals = {};
  Both<double> collector = {};

  Both<double> sample_values = {1, 1};
  Both<double> sample_levels = {};    // What one sample adds to a level, on average.
  Both<std::vector<double>> seconds;  // By run.
  Both<std::vector<double>> loads;    // By run: the sum of its accounts, as recorded.

  std::vector<bool> in_library;      // By frame.
  std::vector<uint32_t> charged;     // By node. See charged_nodes().
  std::vector<double> base_by_node;  // The base's level that is charged to each.

 private:
  std::vector<double> values_;  // For one account after another: as recorded in each run of both sides.
};

}  // namespace ingle

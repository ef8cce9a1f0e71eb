#include "compare/bill_renames.h"

#include <algorithm>
#include <cmath>

#include "compare/family.h"

namespace ingle {
namespace {

using Account = BillAccounts::Account;

constexpr size_t kMostStrays = 64;
// Changes cancel if no more than this part of the stray's is left.
constexpr double kMostLeft = 0.3;
// Names that are this alike make up for another caller, or for changes that do not cancel.
constexpr double kAlikeNames = 0.6;

// By frame: the caller, of the program's own, at the node that is charged most.
std::vector<uint32_t> main_callers(const JointTree& tree, const BillAccounts& books) {
  std::vector<double> costs(tree.nodes.size());
  for (const auto& values : tree.values) {
    for (const JointTree::Value& value : values) costs[books.charged[value.node]] += std::abs(value.value);
  }
  std::vector<uint32_t> callers(tree.frames.size(), kNoSite);
  std::vector<double> most(tree.frames.size());
  for (size_t node = 1; node < costs.size(); ++node) {
    const auto [parent, frame] = tree.nodes[node];
    if (parent == 0 || costs[node] <= most[frame]) continue;
    most[frame] = costs[node];
    callers[frame] = tree.nodes[books.charged[parent]].frame;
  }
  return callers;
}

Account sum_of(Account kept, const Account& other) {
  for (const size_t side : {kBase, kTarget}) kept.levels[side] += other.levels[side];
  return kept;
}

class Joiner {
 public:
  Joiner(const JointTree& tree, const BillAccounts& books, const Consensus& consensus, double ratio)
      : tree_(tree), books_(books), consensus_(consensus), ratio_(ratio), accounts_(books.accounts) {}

  std::vector<Account> finish(double least) && {
    // Only those that are large enough to be named, or to be the other half of one that is.
    const auto end = std::partition_point(books_.accounts.begin(), books_.accounts.end(), [&](const Account& account) {
      return account.size() * std::max(1.0, ratio_) >= least / 2;
    });
    const std::span large(accounts_.data(), end - books_.accounts.begin());
    size_t strays = 0;
    for (Account& stray : large) {
      if ((stray.levels[kBase] == 0) == (stray.levels[kTarget] == 0) || ++strays > kMostStrays) continue;
      if (!join_family(stray, large)) join_partner(stray, large);
    }
    std::erase_if(accounts_, [](const Account& account) { return account.size() == 0; });
    return std::move(accounts_);
  }

 private:
  double excess(const Account& account) const { return account.levels[kTarget] - ratio_ * account.levels[kBase]; }

  const Site& site_of(const Account& account) const {
    const Both<const Site*>& sites = tree_.frames[account.frame].sites;
    return *sites[sites[kTarget] != nullptr ? kTarget : kBase];
  }

  // Closures that are renumbered pass their costs along a chain.
  bool join_family(Account& stray, std::span<Account> others) const {
    const auto is_kin = [&](const Account& other) {
      return &other != &stray && site_of(other).family == site_of(stray).family;
    };
    Account all = stray;
    for (const Account& other : others) all = is_kin(other) ? sum_of(all, other) : all;
    if (std::abs(excess(all)) > kMostLeft * std::abs(excess(stray)) || !consensus_.fits(all, ratio_)) return false;
    for (Account& other : others) other.levels = is_kin(other) ? Both<double>() : other.levels;
    stray = all;
    return true;
  }

  void join_partner(Account& stray, std::span<Account> others) {
    if (callers_.empty()) callers_ = main_callers(tree_, books_);
    Account* best = nullptr;
    double best_score = 0;
    for (Account& other : others) {
      if (other.levels[kBase] == 0 || other.levels[kTarget] == 0 || excess(other) * excess(stray) >= 0) continue;
      const double left = std::abs(excess(other) / excess(stray) + 1);
      const bool cancels = left <= kMostLeft && consensus_.fits(sum_of(other, stray), ratio_);
      const bool has_changed = !consensus_.fits(other, ratio_);
      if (!cancels && !has_changed) continue;
      const double likeness = name_likeness(site_of(stray).function, site_of(other).function);
      const bool is_beside = callers_[other.frame] == callers_[stray.frame];
      const std::array signs = {cancels, has_changed, likeness >= kAlikeNames, is_beside};
      const double score = likeness + 1 / (1 + left);
      if (std::count(signs.begin(), signs.end(), false) > 1 || score <= best_score) continue;
      best = &other;
      best_score = score;
    }
    if (best == nullptr) return;
    const uint32_t newer = stray.levels[kBase] == 0 ? stray.frame : best->frame;
    *best = sum_of(*best, stray);
    best->frame = newer;
    stray.levels = {};
  }

  const JointTree& tree_;
  const BillAccounts& books_;
  const Consensus& consensus_;
  double ratio_;
  std::vector<Account> accounts_;
  std::vector<uint32_t> callers_;
};

}  // namespace

std::vector<Account> join_renamed(const JointTree& tree, const BillAccounts& books, const Consensus& consensus,
                                  double ratio, double least) {
  return Joiner(tree, books, consensus, ratio).finish(least);
}

}  // namespace ingle

#include "compare/findings.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "compare/blame.h"

namespace ingle {
namespace {

constexpr double kFewestSamplesToTest = 10;
// How many changes may be taken out of the whole that the other shares are of. The rest are found together.
constexpr int kMostSetAside = 16;
// A share that has moved by less is not set aside.
constexpr double kLeastDilution = 0.002;
constexpr double kNearlyAll = 0.75;

using ByRun = Both<std::vector<double>>;

// A frame with all that is charged to it.
struct Account {
  uint32_t frame = 0;
  Both<std::span<const double>> values;  // By run.
  Difference difference;
  bool significant = false;
};

// They point into `sums`, which gets the runs of both sides for one frame after another.
std::vector<Account> accounts_of(const JointTree& tree, const std::vector<uint32_t>& charged,
                                 const Yardstick& yardstick, std::vector<double>& sums) {
  const size_t base_runs = yardstick.exposures[kBase].size();
  const size_t runs = base_runs + yardstick.exposures[kTarget].size();
  std::vector<size_t> ends(tree.frames.size());  // In `sums`. 0 for a frame that is charged nothing.
  for (const size_t side : {kBase, kTarget}) {
    for (const JointTree::Value& value : tree.values[side]) {
      if (value.node == 0) continue;
      size_t& end = ends[tree.nodes[charged[value.node]].frame];
      if (end == 0) sums.resize(end = sums.size() + runs);
      sums[end - runs + side * base_runs + value.run] += value.value;
    }
  }
  std::vector<Account> accounts;
  for (uint32_t frame = 0; frame < ends.size(); ++frame) {
    if (ends[frame] == 0) continue;
    const auto all = std::span<const double>(sums).subspan(ends[frame] - runs, runs);
    const Both<std::span<const double>> values = {all.first(base_runs), all.subspan(base_runs)};
    const Difference difference = yardstick.difference(values);
    if (difference.samples() >= kFewestSamplesToTest) accounts.push_back({frame, values, difference});
  }
  return accounts;
}

// The median, so that a few erratic functions do not set it.
double usual_dispersion(const std::vector<Account>& accounts) {
  std::vector<double> all;
  all.reserve(accounts.size());
  for (const Account& account : accounts) all.push_back(account.difference.dispersion());
  std::nth_element(all.begin(), all.begin() + std::ssize(all) / 2, all.end());
  return all.empty() ? 1 : std::max(1.0, all[all.size() / 2]);
}

// Heavy functions get more of the allowance for false discoveries, since a change in them matters more.
std::vector<bool> test_all(std::vector<Account>& accounts, const Yardstick& yardstick, double dispersion) {
  std::vector<double> p;
  std::vector<double> weights;
  for (Account& account : accounts) {
    if (!account.significant) (account.difference = yardstick.difference(account.values)).borrow_dispersion(dispersion);
    p.push_back(account.difference.p());
    weights.push_back(account.difference.samples());
  }
  return discoveries(p, weights, kFalseDiscoveries);
}

void add_exposure(Yardstick& yardstick, const Account& account, double sign) {
  for (const size_t side : {kBase, kTarget}) {
    for (size_t run = 0; run < yardstick.exposures[side].size(); ++run)
      yardstick.exposures[side][run] += sign * account.values[side][run];
  }
}

// One that was set aside early may only have been diluted by changes that were set aside after it.
void withdraw_diluted(const std::vector<Account*>& set_aside, const Yardstick& rest, double dispersion) {
  for (Account* account : set_aside) {
    Yardstick with_it = rest;
    add_exposure(with_it, *account, 1);
    Difference share = with_it.difference(account->values);
    share.borrow_dispersion(dispersion);
    const bool has_nothing_beside = std::max(share.rate(kBase), share.rate(kTarget)) >= kNearlyAll;
    account->significant = has_nothing_beside || share.p() < kFalseDiscoveries;
  }
}

// When one function grows, the share of every other falls. So the surest change is set aside, and the others are tested
// again as shares of what is left.
void mark_significant(std::vector<Account>& accounts, Yardstick rest, double dispersion) {
  std::vector<bool> believed;
  std::vector<Account*> set_aside;
  for (int round = 0;; ++round) {
    // One that is nearly all of the rest has nothing left to be held against, and may as well be what has changed.
    for (size_t i = 0; i < believed.size(); ++i) {
      if (!believed[i]) continue;
      const Difference share = rest.difference(accounts[i].values);
      accounts[i].significant |= std::min(share.rate(kBase), share.rate(kTarget)) >= kNearlyAll;
    }
    believed = test_all(accounts, rest, dispersion);
    const auto dilutes = [&](const Account& a) {
      return believed[&a - accounts.data()] && !a.significant && std::abs(a.difference.value()) >= kLeastDilution;
    };
    const bool is_settled = std::none_of(accounts.begin(), accounts.end(), dilutes);
    const bool is_last = !rest.is_share || round == kMostSetAside || is_settled;
    Account* surest = nullptr;
    const auto rank = [](const Account& a) { return std::pair(a.difference.p(), -std::abs(a.difference.value())); };
    for (size_t i = 0; i < accounts.size(); ++i) {
      if (!believed[i] || accounts[i].significant) continue;
      if (surest == nullptr || rank(accounts[i]) < rank(*surest)) surest = &accounts[i];
      accounts[i].significant = is_last;
    }
    if (is_last || surest == nullptr) return withdraw_diluted(set_aside, rest, dispersion);
    surest->significant = true;
    set_aside.push_back(surest);
    add_exposure(rest, *surest, -1);
  }
}

// Of the stacks that hold the frame.
ByRun totals_of(const JointTree& tree, uint32_t frame, const Yardstick& yardstick) {
  ByRun sums = {std::vector<double>(yardstick.exposures[kBase].size()),
                std::vector<double>(yardstick.exposures[kTarget].size())};
  std::vector<bool> holds(tree.nodes.size());
  for (size_t node = 1; node < holds.size(); ++node)
    holds[node] = holds[tree.nodes[node].parent] || tree.nodes[node].frame == frame;
  for (const size_t side : {kBase, kTarget}) {
    for (const JointTree::Value& value : tree.values[side])
      sums[side][value.run] += holds[value.node] ? value.value : 0;
  }
  return sums;
}

// The significant ones first, each kind by the size of its change. Each is then held against the whole yardstick, as
// it is shown. A share that has moved only against what was not set aside is no finding.
void rank_accounts(std::vector<Account>& accounts, const Yardstick& yardstick, double dispersion) {
  for (Account& account : accounts) {
    account.difference = yardstick.difference(account.values);
    account.difference.borrow_dispersion(dispersion);
    if (yardstick.is_share && account.difference.p() >= kFalseDiscoveries) account.significant = false;
  }
  const auto rank = [&](const Account& a) {
    return std::tuple(!a.significant, -std::abs(a.difference.value()), -a.difference.samples(), a.frame);
  };
  std::sort(accounts.begin(), accounts.end(), [&](const Account& a, const Account& b) { return rank(a) < rank(b); });
}

// For each of the ranked accounts: the frame that its change is put down to.
std::vector<uint32_t> responsible_frames(const std::vector<Account>& accounts, const Blame& blame) {
  std::vector<uint32_t> changed;
  for (size_t i = 0; i < accounts.size() && accounts[i].significant; ++i) changed.push_back(accounts[i].frame);
  std::vector<uint32_t> responsible = blame.responsible_for(changed);
  for (size_t i = changed.size(); i < accounts.size(); ++i) responsible.push_back(accounts[i].frame);
  return responsible;
}

// Of a caller that is charged with the changes of those functions.
Finding finding_of_caller(const JointTree& tree, uint32_t frame, const std::vector<std::string>& through,
                          const Yardstick& yardstick, double dispersion) {
  Difference difference = yardstick.difference(totals_of(tree, frame, yardstick));
  difference.borrow_dispersion(dispersion);
  Finding finding{tree.frames[frame].name, yardstick.change(difference), through};
  finding.change.significant = true;
  return finding;
}

}  // namespace

std::vector<Finding> find_changes(const JointTree& tree, const Yardstick& yardstick, size_t limit) {
  const std::vector<bool> in_library = library_frames(tree, yardstick.sample_values);
  const std::vector<uint32_t> charged = charged_nodes(tree, in_library);
  std::vector<double> sums;
  std::vector<Account> accounts = accounts_of(tree, charged, yardstick, sums);
  const double dispersion = usual_dispersion(accounts);
  mark_significant(accounts, yardstick, dispersion);
  rank_accounts(accounts, yardstick, dispersion);

  const std::vector<uint32_t> responsible =
      responsible_frames(accounts, Blame(tree, in_library, charged, yardstick.scale(), yardstick.sample_value()));
  std::map<uint32_t, std::vector<std::string>> through;
  for (size_t i = 0; i < accounts.size(); ++i) {
    if (responsible[i] != accounts[i].frame) through[responsible[i]].push_back(tree.frames[accounts[i].frame].name);
  }

  std::vector<Finding> findings;
  findings.reserve(through.size());
  for (const auto& [frame, below] : through)
    findings.push_back(finding_of_caller(tree, frame, below, yardstick, dispersion));
  size_t others = 0;
  for (size_t i = 0; i < accounts.size(); ++i) {
    if (through.contains(responsible[i]) || (!accounts[i].significant && limit != 0 && ++others > limit)) continue;
    findings.push_back({tree.frames[accounts[i].frame].name, yardstick.change(accounts[i].difference)});
    findings.back().change.significant = accounts[i].significant;
  }
  std::stable_sort(findings.begin(), findings.end(), [](const Finding& a, const Finding& b) {
    return std::pair(!a.change.significant, -std::abs(a.change.delta())) <
           std::pair(!b.change.significant, -std::abs(b.change.delta()));
  });
  return findings;
}

}  // namespace ingle

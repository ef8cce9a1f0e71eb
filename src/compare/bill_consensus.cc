#include "compare/bill_consensus.h"

#include <algorithm>
#include <cmath>
#include <functional>

namespace ingle {
namespace {

constexpr size_t kMostVoters = 200;
constexpr size_t kFewestToOutvote = 3;

// A function has changed if it is this many chance errors, and as many times the usual distance, from what is expected.
constexpr double kErrors = 3.5;
// That distance, as a part of its own size, is kept between these.
constexpr double kLeastTolerance = 0.03;
constexpr double kMostTolerance = 0.1;
// The median absolute deviation of a normal distribution is this part of its standard deviation.
constexpr double kMadPerSigma = 0.6745;
// The same for the deviation that two in five are below.
constexpr double kLowDeviationPerSigma = 0.5244;
// A few runs may agree by luck, so their word that there is less noise than sampling makes is taken with this margin.
constexpr double kLuck = 4;

// A vote is close if it lies between these.
constexpr double kLowVote = 0.4;
constexpr double kHighVote = 0.6;
constexpr double kFewVotes = 0.1;

}  // namespace

template <class Measure>
double Consensus::quantile(double part, Measure measure) const {
  std::vector<std::pair<double, double>> values;
  values.reserve(voters_.size());
  for (const Voter& voter : voters_) values.emplace_back(measure(voter), voter.votes);
  std::sort(values.begin(), values.end());
  for (const auto& [value, votes] : values) {
    if ((part -= votes) <= 1e-9) return value;
  }
  return 0;
}

Consensus::Consensus(const BillAccounts& books, double replica_ratio) : sample_levels_(books.sample_levels) {
  call_voters(books);
  const double middle = middle_growth(replica_ratio);
  measure_noise(books, middle);

  // The further they have all gone, the more they may differ.
  const double replicas = std::log(replica_ratio);
  const double by_replicas = std::clamp(middle, std::min(0.0, replicas), std::max(0.0, replicas));
  const double reach = std::max(kMostTolerance, std::abs(middle) / 2);
  size_t near = 0;
  double votes = 0;
  for (const Voter& voter : voters_) {
    if (std::abs(voter.growth - middle) > reach) continue;
    ++near;
    votes += voter.votes;
  }
  is_clear_ = near >= 2 && votes >= kLowVote;
  ratio_ = std::exp(is_clear_ ? middle : by_replicas);
  if (is_clear_) refine(books);
}

// Of the target's level less `ratio` times the base's, by the chance of sampling, if that is the true ratio. A handful
// of samples proves nothing, however unlike the lengths of the sides are.
double Consensus::variance_of(const Account& account, double ratio) const {
  const double base_sample = ratio * sample_levels_[kBase];
  const double target_sample = sample_levels_[kTarget];
  return ratio * std::abs(account.levels[kBase]) * target_sample + std::abs(account.levels[kTarget]) * base_sample +
         std::pow(std::max(base_sample, target_sample), 2);
}

// Votes go by the root of a function's share, and none has more than the runner-up, so that no one function decides.
void Consensus::call_voters(const BillAccounts& books) {
  for (const Account& account : books.accounts) {
    const auto [base, target] = account.levels;
    base_total_ += std::abs(base);
    if (base <= 0 || target <= 0) continue;
    const double share = std::min(base / std::abs(books.totals[kBase]), target / std::abs(books.totals[kTarget]));
    voters_.push_back({&account, std::log(target / base), std::sqrt(std::min(share, 1.0))});
  }
  std::stable_sort(voters_.begin(), voters_.end(), [](const Voter& a, const Voter& b) { return a.votes > b.votes; });
  voters_.resize(std::min(voters_.size(), kMostVoters));
  if (voters_.size() > 1) voters_[0].votes = voters_[1].votes;
  double all = 0;
  for (const Voter& voter : voters_) all += voter.votes;
  for (Voter& voter : voters_) voter.votes /= all;
}

// The median. In a close vote between two camps, one whose cost has stayed, in all or on each replica, wins.
double Consensus::middle_growth(double replica_ratio) const {
  const auto growth = std::mem_fn(&Voter::growth);
  const auto has_stayed = [&](double value) {
    return std::min(std::abs(value), std::abs(value - std::log(replica_ratio))) <= kLeastTolerance;
  };
  const double median = quantile(0.5, growth);
  if (has_stayed(median)) return median;
  for (const double part : {kLowVote, kHighVote}) {
    const double camp = quantile(part, growth);
    if (has_stayed(camp) && std::abs(camp - median) > kLeastTolerance) return camp;
  }
  return median;
}

// Runs say how noisy a function can be at most, since nodes also differ in ways that are the same on both sides. They
// may also show that it is less noisy than its samples suggest, as the mean of a gauge is. Between those bounds, the
// scatter of the functions around their middle decides.
void Consensus::measure_noise(const BillAccounts& books, double middle) {
  const double ratio = std::exp(middle);
  const auto error_of = [&](const Voter& voter) {
    return std::sqrt(variance_of(*voter.account, ratio)) / (ratio * voter.account->levels[kBase]);
  };
  const auto distance_of = [&](const Voter& voter) { return std::abs(voter.growth - middle); };
  const double of_runs = quantile(
      0.5, [&](const Voter& voter) { return books.dispersion(*voter.account, books.loads, true).value_or(1); });
  const double errors = quantile(0.5, [&](const Voter& voter) { return distance_of(voter) / error_of(voter); });
  const double least = voters_.empty() ? 1 : std::min(1.0, kLuck * of_runs);
  dispersion_ = std::clamp(std::pow(errors / kMadPerSigma, 2), least, std::max(least, of_runs));

  const double usual = quantile(kLowVote, [&](const Voter& voter) {
    return std::max(0.0, distance_of(voter) - std::sqrt(dispersion_) * error_of(voter));
  });
  scatter_ = kErrors * usual / kLowDeviationPerSigma;
  tolerance_ = std::clamp(scatter_, kLeastTolerance, kMostTolerance);
}

// A median is coarse. The sums of all the functions that lie around it are not, and count each for what it costs.
void Consensus::refine(const BillAccounts& books) {
  constexpr int kRounds = 2;
  for (int round = 0; round < kRounds; ++round) {
    Both<double> sums = {};
    for (const Account& account : books.accounts) {
      const auto [base, target] = account.levels;
      const bool is_around = base > 0 && target > 0 && std::abs(std::log(target / base / ratio_)) <= scatter_;
      if (!is_around && !fits(account, ratio_)) continue;
      for (const size_t side : {kBase, kTarget}) sums[side] += account.levels[side];
    }
    if (sums[kBase] > 0 && sums[kTarget] > 0) ratio_ = sums[kTarget] / sums[kBase];
  }
}

bool Consensus::fits(const Account& account, double ratio) const {
  const double expected = account.levels[kBase] * ratio;
  return std::abs(account.levels[kTarget] - expected) <=
         std::max(tolerance_ * std::abs(expected), kErrors * std::sqrt(dispersion_ * variance_of(account, ratio)));
}

bool Consensus::outvotes(double other) const {
  double in_favour = 0;
  double against = 0;
  Account together;
  for (const Voter& voter : voters_) {
    if (fits(*voter.account, ratio_)) {
      in_favour += voter.votes;
      for (const size_t side : {kBase, kTarget}) together.levels[side] += voter.account->levels[side];
    } else if (fits(*voter.account, other)) {
      against += voter.votes;
    }
  }
  const auto [base, target] = together.levels;
  const bool is_sure =
      std::abs(target - other * base) > kErrors * std::sqrt(dispersion_ * variance_of(together, other));
  return is_clear_ && is_sure && 2 * base >= base_total_ && voters_.size() >= kFewestToOutvote &&
         in_favour >= kHighVote && against < kFewVotes;
}

}  // namespace ingle

// What most functions did together between the two sides of a bill, and how far one may stray from that by chance.
#pragma once

#include <vector>

#include "compare/bill_accounts.h"

namespace ingle {

class Consensus {
 public:
  using Account = BillAccounts::Account;

  // `replica_ratio` is the target's replicas over the base's. The accounts must outlive it.
  Consensus(const BillAccounts& books, double replica_ratio);

  // Whether the functions have enough in common to tell of the traffic.
  bool is_clear() const { return is_clear_; }

  // The target's level over the base's. If it is not clear, it is no more than the replicas explain.
  double ratio() const { return ratio_; }

  // Whether the account has grown by that ratio, but for noise.
  bool fits(const Account& account, double ratio) const;

  // Whether most functions, with most of the cost, fit ratio() and clearly not `other`, which hardly any fits instead.
  bool outvotes(double other) const;

  // How many times larger variances are than the chance of sampling makes them.
  double dispersion() const { return dispersion_; }

 private:
  struct Voter {
    const Account* account = nullptr;
    double growth = 0;  // The logarithm of its ratio.
    double votes = 0;
  };

  template <class Measure>
  double quantile(double part, Measure measure) const;
  double variance_of(const Account& account, double ratio) const;
  void call_voters(const BillAccounts& books);
  double middle_growth(double replica_ratio) const;
  void measure_noise(const BillAccounts& books, double middle);
  void refine(const BillAccounts& books);

  Both<double> sample_levels_;
  double base_total_ = 0;  // Of the accounts.
  std::vector<Voter> voters_;
  bool is_clear_ = false;
  double ratio_ = 1;
  double dispersion_ = 1;
  double tolerance_ = 0;  // As a part of an account's own size.
  double scatter_ = 0;    // Likewise, but with no bounds: how far functions drift apart, as when endpoints do.
};

}  // namespace ingle

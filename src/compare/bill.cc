#include "compare/bill.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "compare/bill_accounts.h"
#include "compare/bill_consensus.h"
#include "compare/bill_renames.h"
#include "compare/blame.h"

namespace ingle {
namespace {

using Account = BillAccounts::Account;

// A function is named only for this part of the whole.
constexpr double kLeastShare = 0.001;
constexpr size_t kMostNamed = 6;
// Two ratios that are this close are taken for the same.
constexpr double kAlike = 0.03;
// Counts are believed over the functions, unless those differ from them by this much.
constexpr double kLeastDrift = 0.01;
// A caller serves requests if this much of its cost follows them.
constexpr double kServingPart = 0.2;
// Runs decide between two explanations if one leaves this many times the variance of the other.
constexpr double kClearlyWorse = 4;

bool is_between(double value, double a, double b) { return value >= std::min(a, b) && value <= std::max(a, b); }

Bill outline_of(Both<const Runs*> sides, const BillAccounts& books) {
  Bill bill;
  for (const size_t side : {kBase, kTarget}) {
    Bill::Side& own = bill.sides[side] = {
        .range = sides[side]->runs[0].range, .level = books.totals[side], .collector = books.collector[side]};
    for (const Run& run : sides[side]->runs) {
      own.replicas += run.replicas;
      own.requests += run.requests;
    }
  }
  return bill;
}

// Puts every figure on one binary grid, on which their sums are exact, and leaves the rest unexplained.
void balance(Bill& bill) {
  std::vector<double*> parts = {&bill.replicas, &bill.traffic, &bill.other_functions, &bill.collector};
  for (Bill::Function& function : bill.functions) parts.push_back(&function.delta);
  double size = std::abs(bill.sides[kBase].level) + std::abs(bill.sides[kTarget].level);
  for (const double* part : parts) size += std::abs(*part);
  if (size == 0) return;
  constexpr int kBits = 44;
  constexpr double kDust = 1e-10;  // What adding up many values leaves between two sums that are equal.
  const double step = std::ldexp(1.0, std::ilogb(size) - kBits);
  const auto settle = [&](double& value) {
    value = std::abs(value) < kDust * size ? 0 : std::round(value / step) * step;
  };
  for (Bill::Side& side : bill.sides) settle(side.level);
  bill.unexplained = bill.delta();
  for (double* part : parts) {
    settle(*part);
    bill.unexplained -= *part;
  }
}

// Finds for each function what its cost follows, and so what it should be in the target.
class Biller {
 public:
  Biller(const JointTree& tree, const BillAccounts& books, const BillAccounts& whole, Kind kind, Bill outline)
      : tree_(tree),
        books_(books),
        whole_(whole),
        is_gauge_(kind == Kind::kGauge),
        bill_(std::move(outline)),
        replicas_(bill_.sides[kTarget].replicas / bill_.sides[kBase].replicas),
        consensus_(whole, replicas_) {
    settle_traffic();
  }

  Bill finish(BillOptions options) && {
    const double least = kLeastShare * std::max(std::abs(books_.totals[kBase]), std::abs(books_.totals[kTarget]));
    double usual = books_.totals[kBase];
    for (const Account& account :
         options.infers ? join_renamed(tree_, books_, consensus_, usual_ * bill_.drift, least) : books_.accounts) {
      if (std::abs(account.levels[kTarget] - usual_ * bill_.drift * account.levels[kBase]) < least) continue;
      if (consensus_.fits(account, usual_ * bill_.drift)) continue;
      const Course course = course_of(account);
      carry_over(account.levels[kBase], course);
      usual -= account.levels[kBase];
      const double expected = account.levels[kBase] * course.ratio * course.drift;
      const double delta = account.levels[kTarget] - expected;
      if (!consensus_.fits(account, course.ratio * course.drift) && std::abs(delta) >= least)
        changed_.push_back({account.frame, expected, delta});
    }
    carry_over(usual, usual_course());
    bill_.collector = books_.collector[kTarget] - books_.collector[kBase] * usual_ * bill_.drift;
    name_functions(options.limit);
    balance(bill_);
    return std::move(bill_);
  }

 private:
  // How a cost goes from the base to the target with no change of its own.
  struct Course {
    double ratio = 1;
    bool is_traffic = true;  // Otherwise it may be the mean of costs that go by replica and costs that stay.
    double drift = 1;        // On top of `ratio`, and unexplained.
  };
  struct Changed {
    uint32_t frame = 0;
    double expected = 0;
    double delta = 0;
  };

  bool is_counted() const { return bill_.traffic_source == Bill::Traffic::kCounted; }

  // A counter goes with the requests. Little of a gauge need do so, and counts only set bounds to what most of it did.
  void settle_traffic() {
    const auto& [base, target] = bill_.sides;
    usual_ = bill_.traffic_ratio = consensus_.ratio();
    if (consensus_.is_clear()) bill_.traffic_source = Bill::Traffic::kEstimated;
    if (base.requests > 0 && target.requests > 0) {
      bill_.traffic_source = Bill::Traffic::kCounted;
      const double counted = bill_.traffic_ratio = target.requests / base.requests;
      usual_ = is_gauge_ ? std::clamp(usual_, std::min(counted, replicas_), std::max(counted, replicas_)) : counted;
      const double drift = consensus_.ratio() / counted;
      if (!is_gauge_ && std::abs(drift - 1) >= kLeastDrift && consensus_.outvotes(counted)) bill_.drift = drift;
    }
    bill_.is_shared = replicas_ != 1 && by_replicas(usual_course()) == 1;
  }

  Course usual_course() const {
    const bool is_traffic =
        is_counted() ? std::abs(usual_ / bill_.traffic_ratio - 1) <= kAlike : consensus_.is_clear() && !is_gauge_;
    return {usual_, is_traffic, bill_.drift};
  }

  // The factor of a course that is put down to the replicas. If the load on each has stayed more nearly than that of
  // the fleet, new replicas brought their own work. Otherwise they only share what there is, which costs nothing.
  double by_replicas(const Course& course) const {
    if (!course.is_traffic && is_between(course.ratio, 1, replicas_)) return course.ratio;
    return std::abs(std::log(course.ratio / replicas_)) < std::abs(std::log(course.ratio)) ? replicas_ : 1;
  }

  void carry_over(double base, const Course& course) {
    bill_.replicas += base * (by_replicas(course) - 1);
    bill_.traffic += base * (course.ratio - by_replicas(course));
  }

  // Of one that has not done as most have.
  Course course_of(const Account& account) {
    if (is_counted() && consensus_.fits(account, bill_.traffic_ratio)) return {bill_.traffic_ratio};
    if (std::abs(usual_ / replicas_ - 1) > kAlike && goes_by_replica(account)) return {replicas_, false};
    if (is_gauge_ && !is_counted() && consensus_.fits(account, 1)) return {1, false};
    return usual_course();
  }

  // Such as a timer's work, which is the same on a busy node and an idle one. That it has grown as the replicas have is
  // no proof, since a handler may happen to double when they do.
  bool goes_by_replica(const Account& account) {
    if (is_gauge_) return consensus_.fits(account, replicas_);
    const std::optional<double> if_steady = books_.dispersion(account, whole_.seconds, false);
    const std::optional<double> if_by_load = books_.dispersion(account, whole_.loads, false);
    const auto is_worse = [&](double one, double other) {
      return one > kClearlyWorse * std::max({other, consensus_.dispersion(), 1e-6});
    };
    if (if_steady && if_by_load && is_worse(*if_by_load, *if_steady)) return true;
    if (if_steady && if_by_load && is_worse(*if_steady, *if_by_load)) return false;
    if (!consensus_.fits(account, replicas_)) return false;
    if (under_servers_.empty()) find_costs_under_servers();
    return under_servers_[account.frame] < account.levels[kBase] / 2;
  }

  // The outermost frame and `main` call everything, and so say nothing of what they call.
  bool may_serve(uint32_t node) const {
    const auto [parent, frame] = tree_.nodes[node];
    const auto is_main = [](const Site& site) {
      return site.function == "main" || site.function.ends_with(".main") || site.function.ends_with("::main");
    };
    return parent != 0 && !books_.in_library[frame] && !tree_.frames[frame].answers_to(is_main);
  }

  void find_costs_under_servers() {
    std::vector<bool> follows(tree_.frames.size());
    for (const Account& account : books_.accounts)
      follows[account.frame] = consensus_.fits(account, usual_ * bill_.drift);
    std::vector<double> totals = books_.base_by_node;
    std::vector<double> following(totals.size());
    for (size_t node = totals.size() - 1; node > 0; --node) {
      const auto [parent, frame] = tree_.nodes[node];
      following[node] += follows[frame] ? books_.base_by_node[node] : 0;
      following[parent] += following[node];
      totals[parent] += totals[node];
    }
    under_servers_.resize(tree_.frames.size());
    std::vector<bool> is_under(totals.size());
    for (uint32_t node = 1; node < totals.size(); ++node) {
      const auto [parent, frame] = tree_.nodes[node];
      is_under[node] = is_under[parent] || (following[node] > kServingPart * totals[node] && may_serve(node));
      if (is_under[node]) under_servers_[frame] += books_.base_by_node[node];
    }
  }

  // By changed_: the frame that a finding would put it down to.
  std::vector<uint32_t> responsible_frames() const {
    std::vector<uint32_t> frames;
    frames.reserve(changed_.size());
    for (const Changed& one : changed_) frames.push_back(one.frame);
    Both<double> recorded = {};  // For each unit of level.
    for (const size_t side : {kBase, kTarget}) {
      for (const double seconds : books_.seconds[side]) recorded[side] += seconds / bill_.sides[side].replicas;
    }
    const double scale = recorded[kBase] / recorded[kTarget] / (usual_ * bill_.drift);
    const double sample_value = (books_.sample_values[kBase] + books_.sample_values[kTarget] * scale) / 2;
    return Blame(tree_, books_.in_library, books_.charged, scale, sample_value).responsible_for(frames);
  }

  void name_functions(size_t limit) {
    if (changed_.empty()) return;
    const auto is_larger = [](const auto& a, const auto& b) { return std::abs(a.delta) > std::abs(b.delta); };
    std::stable_sort(changed_.begin(), changed_.end(), is_larger);
    const std::vector<uint32_t> responsible = responsible_frames();
    std::vector<Bill::Function>& functions = bill_.functions;
    std::map<uint32_t, size_t> places;
    for (size_t i = 0; i < changed_.size(); ++i) {
      const auto [place, is_new] = places.try_emplace(responsible[i], functions.size());
      if (is_new) functions.push_back({tree_.frames[responsible[i]].name});
      Bill::Function& function = functions[place->second];
      function.expected += changed_[i].expected;
      function.delta += changed_[i].delta;
      if (responsible[i] != changed_[i].frame) function.through.push_back(tree_.frames[changed_[i].frame].name);
    }
    std::stable_sort(functions.begin(), functions.end(), is_larger);
    // A line for the rest is no shorter than one more name.
    const size_t named = std::min(limit, kMostNamed);
    if (limit == 0 || functions.size() <= named + 1) return;
    bill_.other_count = functions.size() - named;
    for (size_t i = named; i < functions.size(); ++i) bill_.other_functions += functions[i].delta;
    functions.resize(named);
  }

  const JointTree& tree_;
  const BillAccounts& books_;
  const BillAccounts& whole_;
  bool is_gauge_;
  Bill bill_;
  double replicas_;  // This and `usual_` are the target's over the base's.
  Consensus consensus_;
  double usual_ = 1;  // Of a cost of which nothing more is known.
  std::vector<Changed> changed_;
  std::vector<double> under_servers_;  // By frame: its level in the base under callers that serve requests.
};

}  // namespace

// Two ranges that end "now" are asked for a moment apart.
bool are_two_times(Both<const Runs*> sides) {
  if (std::any_of(sides.begin(), sides.end(), [](const Runs* side) { return !side->is_stored || side->runs.empty(); }))
    return false;
  const TimeRange base = sides[kBase]->runs[0].range;
  const TimeRange target = sides[kTarget]->runs[0].range;
  const Nanos shorter = std::min(base.length(), target.length());
  return shorter > 0 &&
         std::max(std::abs(base.from - target.from), std::abs(base.to - target.to)) >= std::min(kMinute, shorter / 2);
}

Bill make_bill(Both<const Runs*> sides, const JointTree& tree, const JointTree& whole, BillOptions options) {
  const BillAccounts books(sides, tree);
  const std::optional<BillAccounts> all = &whole == &tree ? std::nullopt : std::optional(BillAccounts(sides, whole));
  return Biller(tree, books, all ? *all : books, sides[kBase]->column().type.kind, outline_of(sides, books))
      .finish(options);
}

Bill make_one_sided_bill(Both<const Runs*> sides, const JointTree& tree, size_t empty) {
  Bill bill = outline_of(sides, BillAccounts(sides, tree));
  bill.empty_side = empty;
  if (bill.sides[empty].replicas == 0) bill.replicas = bill.delta();
  balance(bill);
  return bill;
}

}  // namespace ingle

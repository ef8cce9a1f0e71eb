#include "compare/testing/fleet_service.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "base/hash.h"
#include "base/text.h"
#include "profile/tree_builder.h"

namespace ingle::testing {
namespace {

constexpr std::array kEndpoints = {"Cart", "Search", "List", "Login", "Export", "Status"};
constexpr std::array kVerbs = {"load", "check", "merge", "score", "encode", "filter", "index", "sort"};
constexpr std::array kShared = {"main.logRequest;fmt.Fprintf", "main.queryDatabase", "encoding/json.Marshal",
                                "runtime.mallocgc"};
constexpr std::string_view kServer = "net/http.(*conn).serve;main.route;";

// In logarithms, each hour keeps so much of the one before, and adds a normal step of that size.
std::vector<double> random_walk(Nanos length, double kept, double step, std::mt19937_64& random) {
  std::vector<double> factors;
  for (double level = 0; std::ssize(factors) <= length / kHour;)
    factors.push_back(std::exp(level = kept * level + step * draw_normal(random)));
  return factors;
}

int64_t draw_poisson(double mean, std::mt19937_64& random) {
  if (mean > 50) return std::llround(std::max(0.0, mean + std::sqrt(mean) * draw_normal(random)));
  int64_t count = 0;
  double chance = std::exp(-mean);
  for (double left = draw_between(random, 0, 1) - chance; left > 0 && chance > 0; left -= chance)
    chance *= mean / static_cast<double>(++count);
  return count;
}

bool holds(const std::string& stack, std::string_view function) {
  return (';' + stack + ';').find(';' + std::string(function) + ';') != std::string::npos;
}

void replace_in(std::string& stack, const std::string& from, const std::string& to) {
  if (const size_t found = stack.find(from); found != std::string::npos) stack.replace(found, from.size(), to);
}

}  // namespace

FleetService::FleetService(const FleetSchedule& schedule, double samples) : schedule_(schedule), samples_(samples) {
  const FleetPlan& plan = schedule.plan();
  std::mt19937_64 random(hash_words(plan.seed, 1));
  for (size_t i = 0; i < kEndpoints.size(); ++i)
    add_endpoint(kEndpoints[i], draw_between(random, 0.2, 0.35) / (1 + 0.5 * static_cast<double>(i)), random);
  sources_.push_back({Source::kCollector});
  add_cost("runtime.gcBgMarkWorker;runtime.gcDrain;runtime.scanobject", 0.06);
  add_cost("runtime.gcBgMarkWorker;runtime.gcDrain", 0.02);
  sources_.push_back({Source::kSteady});
  add_cost("main.exportMetrics;main.formatSeries", 0.02);
  add_cost("main.refreshConfig", 0.01);
  sources_.push_back({.pace = Source::kNightly, .phase = draw_between(random, 0, 0.2)});
  add_cost("main.compactStore;main.rewriteFiles", 0.1);
  for (Source& source : sources_) source.wander = random_walk(plan.length, 0.9, 0.015, random);
  for (Cost& cost : costs_) cost.drift = random_walk(plan.length, 1, 0.002, random);
  for (int version = 1; version <= plan.deploys; ++version) respell(version, random);

  for (const FleetProcess& process : schedule.processes()) {
    std::mt19937_64 of_node(hash_words(plan.seed, 2, process.node));
    const double speed = draw_between(of_node, 0.85, 1.15);
    std::vector<double> mix(sources_.size());
    for (double& part : mix) part = std::exp(0.08 * draw_normal(of_node) + 0.03 * draw_normal(random));
    std::vector<double>& quirks = quirks_.emplace_back();
    for (const Cost& cost : costs_)
      quirks.push_back(speed * mix[cost.source] * std::exp(0.04 * draw_normal(of_node) + 0.01 * draw_normal(random)));
  }
  // On the odd node an endpoint is three times as busy, and a few functions are four times as dear.
  const size_t busy = random() % kEndpoints.size();
  for (const Cost& cost : costs_) oddity_.push_back((cost.source == busy ? 3 : 1) * (random() % 20 == 0 ? 4 : 1));
  set_share(kCaller, 0.05);
  set_share(kLeaf, 0.05);
  grow_tree();
}

void FleetService::plant(const PlantedStep& step) {
  for (Cost& cost : costs_) {
    if (holds(cost.stacks[0], step.function)) cost.steps.push_back(step);
  }
}

void FleetService::grow_tree() {
  TreeBuilder tree;
  for (Cost& cost : costs_) {
    for (const std::string& stack : cost.stacks) {
      NodeId& node = cost.nodes.emplace_back();
      for (const std::string_view name : split(stack, ';'))
        node = tree.child(node, tree.intern(Frame{.name = tree.intern(name)}));
    }
  }
  tree_ = tree.snapshot();
}

void FleetService::add_cost(const std::string& stack, double weight) {
  costs_.push_back({sources_.size() - 1, weight, {stack}});
}

void FleetService::add_endpoint(const std::string& name, double share, std::mt19937_64& random) {
  sources_.push_back({Source::kTraffic, draw_between(random, 0, 0.4), draw_between(random, 0, 1),
                      std::exp(draw_between(random, -0.4, 0.4))});
  const std::string handler = std::string(kServer) + "main.handle" + name;
  const auto add = [&](const std::string& below) {
    add_cost(handler + below, share / 20 * std::exp(0.8 * draw_normal(random)));
  };
  add("");
  for (const char* shared : kShared) add(std::string(";") + shared);
  for (const char* closure : {".func1", ".func2"})
    add(fmt::format(";main.handle{0}{1};main.visit{0}{2}", name, closure, closure[5] == '1' ? "Keys" : "Rows"));
  for (size_t verb = 0; verb < kVerbs.size(); ++verb) {
    const std::string caller = verb < 3 ? "" : ";main." + std::string(kVerbs[verb % 3]) + name;
    add(fmt::format("{};main.{}{}", caller, kVerbs[verb], name));
  }
  if (name == kEndpoints[0]) add(';' + std::string(kLeaf));
  if (name != kEndpoints[1]) return;
  for (const char* callee : {"", ";main.renderHead", ";main.renderRows", ";main.renderLinks"})
    add(';' + std::string(kCaller) + callee);
}

void FleetService::respell(int version, std::mt19937_64& random) {
  const std::string endpoint = kEndpoints[random() % kEndpoints.size()];
  const std::string verb = kVerbs[random() % kVerbs.size()];
  const std::string number = std::to_string(version + 1);
  const uint64_t way = random() % 3;
  for (Cost& cost : costs_) {
    std::string stack = cost.stacks.back() + ';';
    replace_in(stack, fmt::format("main.{}{};", verb, endpoint), fmt::format("main.{}{}V{};", verb, endpoint, number));
    if (way == 0) replace_in(stack, "main.route;", "main.route;main.middleware" + number + ';');
    for (int ordinal = version + 1; way == 1 && ordinal > 0; --ordinal) {
      replace_in(stack, endpoint + ".func" + std::to_string(ordinal) + ';',
                 endpoint + ".func" + std::to_string(ordinal + 1) + ';');
    }
    stack.pop_back();
    cost.stacks.push_back(std::move(stack));
  }
}

void FleetService::set_share(std::string_view function, double share) {
  std::vector<double> sums(sources_.size());
  const FleetPlan& plan = schedule_.plan();
  for (Nanos time = plan.start; time < plan.start + plan.length; time += kHour) {
    for (size_t source = 0; source < sums.size(); ++source)
      sums[source] += activity(sources_[source], time, schedule_.traffic(time));
  }
  std::array<double, 2> parts = {};  // The others', and its own.
  for (const Cost& cost : costs_) parts[holds(cost.stacks[0], function) ? 1 : 0] += cost.weight * sums[cost.source];
  for (Cost& cost : costs_)
    cost.weight *= holds(cost.stacks[0], function) ? share / (1 - share) * parts[0] / parts[1] : 1;
}

double FleetService::activity(const Source& source, Nanos time, double load) const {
  const double wander = source.wander[(time - schedule_.plan().start) / kHour];
  const double since = schedule_.part_of_day(time) - source.phase;
  if (source.pace == Source::kCollector) return wander * (0.3 + 0.7 * load);
  if (source.pace == Source::kSteady) return wander;
  if (source.pace == Source::kNightly) return since >= 0 && since < 0.15 ? wander : 0;
  return load * wander * (1 + source.swing * std::sin(2 * std::numbers::pi * since)) *
         (1 + (source.weekend - 1) * schedule_.weekend(time));
}

double FleetService::expected(const Cost& cost, const FleetTurn& turn, double activity) const {
  const size_t index = &cost - costs_.data();
  double mean = samples_ * activity * cost.weight * quirks_[turn.process][index] * (turn.is_odd ? oddity_[index] : 1) *
                cost.drift[(turn.time - schedule_.plan().start) / kHour];
  for (const PlantedStep& step : cost.steps) {
    const bool has_come =
        step.deploy ? schedule_.processes()[turn.process].version > *step.deploy : turn.time >= step.time;
    if (has_come) mean *= step.factor;
  }
  return mean;
}

std::vector<int64_t> FleetService::counts(const FleetTurn& turn) const {
  std::mt19937_64 random(hash_words(schedule_.plan().seed, turn.process, turn.time));
  // The requests of one profile are a draw too.
  std::vector<double> activities;
  activities.reserve(sources_.size());
  for (const Source& source : sources_)
    activities.push_back(activity(source, turn.time, turn.load) * std::exp(0.1 * draw_normal(random)));
  std::vector<int64_t> all;
  all.reserve(costs_.size());
  for (const Cost& cost : costs_) all.push_back(draw_poisson(expected(cost, turn, activities[cost.source]), random));
  return all;
}

Stacks FleetService::profile(const FleetTurn& turn) const {
  const std::vector<int64_t> all = counts(turn);
  Stacks stacks;
  for (size_t i = 0; i < all.size(); ++i) {
    if (all[i] != 0) stacks[costs_[i].stacks[schedule_.processes()[turn.process].version]] = all[i];
  }
  return stacks;
}

Profile FleetService::cpu_profile(const FleetTurn& turn) const {
  constexpr Nanos kPeriod = 10 * kMillisecond;
  Profile profile{.tree = tree_, .label_sets = {{}}, .metadata = {.period = {"cpu", "nanoseconds", kPeriod}}};
  std::vector<int64_t> values = counts(turn);
  for (int64_t& value : values) value *= kPeriod;
  for (const Cost& cost : costs_) profile.samples.push_back({cost.nodes[schedule_.processes()[turn.process].version]});
  profile.columns.push_back({{"cpu", "nanoseconds"}, std::move(values)});
  return profile;
}

}  // namespace ingle::testing

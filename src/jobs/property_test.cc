// Whatever has been packed, merged, rolled up and expired, every plan gives the sums of the uploads themselves.
#include <fmt/core.h>

#include <cmath>
#include <set>

#include "base/testing/results.h"
#include "base/text.h"
#include "jobs/upkeep.h"
#include "query/by_label.h"
#include "query/history.h"
#include "query/merge.h"
#include "store/testing/uploads.h"
#include "store/verify.h"

namespace ingle {
namespace {

using testing::kEpoch;
using testing::must;
using testing::Stacks;

const SampleType kInUse{"inuse_space", "bytes", Kind::kGauge};

struct Sent {
  Upload upload;
  Stacks stacks;
};

struct Question {
  const char* selector;
  bool (*of_process)(const Labels&);
  std::string_view needs = {};  // Text that a sample's labels must hold.
};

const std::vector<Question> kQuestions = {
    {"{}", [](const Labels&) { return true; }},
    {"{service_name='shop'}", [](const Labels& l) { return l.at("service_name") == "shop"; }},
    {"{zone='z1'}", [](const Labels& l) { return l.at("zone") == "z1"; }},
    {"{node='n2'}", [](const Labels& l) { return l.at("node") == "n2"; }},
    {"{node=~'n[0-2]',zone!='z0'}", [](const Labels& l) { return l.at("node") == "n1"; }},
    {"{endpoint='e1'}", [](const Labels&) { return true; }, " endpoint=e1"},
    {"{span=~'.*7',zone='z0'}", [](const Labels& l) { return l.at("zone") == "z0"; }, "7 z=z"},
};

// Without lines and labels.
std::string by_function(std::string_view stack) {
  std::vector<std::string> names;
  for (const std::string_view frame : split(split(stack, ' ')[0], ';')) names.emplace_back(split(frame, ':')[0]);
  return join(names, ";");
}

class World {
 public:
  explicit World(unsigned seed) : random_(seed) {
    store_.settings = {.retention = (seed % 3 == 0 ? 2 : 4) * kDay,
                       .head_profiles = 60,
                       .rollup_profiles = 1,
                       .line_nodes = seed % 2 == 0 ? 1500U : 100'000U};
    restart();
  }

  void step() {
    for (auto count = random_() % 80; count > 0; --count) upload();
    if (!sent_.empty()) resend(sent_[random_() % sent_.size()].upload);
    store_.clock.set(store_.clock.now() + random_time(random_() % 4 == 0 ? 2 * kDay : 3 * kHour));
    if (random_() % 8 == 0) restart();
    if (random_() % 4 != 0) must(upkeep_->run_round(random_() % 2 == 0));
  }

  void check_a_question() {
    const Question& question = kQuestions[random_() % kQuestions.size()];
    Selection selection{.selector = must(Selector::parse(question.selector)),
                        .type = random_() % 3 == 0 ? "inuse_space" : "cpu"};
    const Nanos oldest = store_->accepted_starts().from;
    selection.from = random_() % 2 == 0 ? oldest : oldest + random_time(store_.settings.retention);
    selection.to = random_() % 2 == 0 ? store_.clock.now() + kHour : *selection.from + random_time(2 * kDay);
    SCOPED_TRACE(
        fmt::format("{} of {} from {} to {}", selection.type, question.selector, *selection.from, *selection.to));
    Query rolled_up = must(Query::begin(*store_, selection));
    selection.rollups = false;
    Query raw = must(Query::begin(*store_, selection));
    check_sums(rolled_up, question);
    check_sums(raw, question);
    check_views_agree(rolled_up, raw);
  }

  // What has expired is in the archive, so the two together still hold all that was sent.
  void check_the_whole() {
    Snapshot snapshot = must(store_->read());
    const Soundness verdict = must(verify(snapshot));
    EXPECT_EQ(verdict.faults, std::vector<std::string>());
    EXPECT_GT(verdict.rollups, 0U);
    EXPECT_LT(verdict.profiles, sent_.size());
    Query query = must(Query::begin(*store_, {.from = kEpoch - 9 * kDay, .type = "cpu"}));
    std::set<Nanos> days;
    for (const Sent& sent : sent_) {
      if (sent.upload.series.name == "process_cpu") days.insert(round_down(sent.upload.timing.start, kDay));
    }
    const Charted charted = must(chart(query, {}));
    for (const Timeline::Point& point : charted.timeline.lines.at(0).points) days.erase(point.time);
    EXPECT_EQ(days, std::set<Nanos>());
  }

 private:
  Nanos random_time(Nanos below) { return std::uniform_int_distribution<Nanos>(0, below - 1)(random_); }

  void restart() {
    upkeep_.reset();
    upkeep_.emplace(store_.reopen(), metrics_);
  }

  void upload() {
    Stacks stacks;
    const bool gauge = random_() % 3 == 0;
    for (const auto& [stack, value] : testing::random_stacks(random_, 12)) {
      stacks[gauge ? stack : fmt::format("{} span=s{} z=z", stack, random_() % 100'000)] = gauge ? value << 24 : value;
    }
    const auto node = random_() % 4;
    Upload upload = testing::upload_of(stacks, 0, fmt::format("n{}", node));
    upload.series.labels["zone"] = fmt::format("z{}", node % 2);
    if (random_() % 10 == 0) upload.series.labels["service_name"] = "till";
    upload.timing.start =
        store_.clock.now() - 1 - random_time(random_() % 4 == 0 ? store_.settings.retention : 2 * kHour);
    upload.timing.interval += random_time(kSecond);
    if (gauge) {
      upload.series.name = "memory";
      upload.profile = testing::profile_of(stacks, kInUse);
    }
    EXPECT_EQ(must(store_->add(upload)), Receipt::kStored);
    sent_.push_back({upload, stacks});
  }

  void resend(const Upload& upload) {
    const Result<Receipt> receipt = store_->add(upload);
    EXPECT_TRUE(store_->accepted_starts().holds(upload.timing.start) ? receipt == Receipt::kResend : !receipt);
  }

  void check_sums(Query& query, const Question& question) {
    std::map<std::string, Sum> sums;
    uint64_t profiles = 0;
    for (const auto& [upload, stacks] : sent_) {
      const SampleType& type = upload.profile.columns[0].type;
      if (type.name != query.selection().type || !query.range().holds(upload.timing.start) ||
          !question.of_process(upload.series.labels))
        continue;
      ++profiles;
      for (const auto& [stack, value] : stacks) {
        if (stack.find(question.needs) != std::string::npos)
          sums[by_function(stack)].add(value, weight_of(type.kind, upload.timing));
      }
    }
    const Merged merged = must(merge(query));
    const int64_t divisor = must(query.divisor(query.type()));
    const Stacks got = testing::stacks_of(merged.profile);
    for (const auto& [stack, sum] : sums) {
      EXPECT_NEAR(got.contains(stack) ? as_double(got.at(stack)) : 0, as_double(sum.divided_by(divisor)),
                  divisor == 1 ? 0 : 1)
          << stack;
    }
    for (const auto& [stack, value] : got) EXPECT_TRUE(sums.contains(stack)) << stack;
    EXPECT_TRUE(!question.needs.empty() || merged.summary.profiles == profiles);
  }

  void check_views_agree(Query& rolled_up, Query& raw) {
    const Topic topic{{must(Pattern::compile("f[12]"))}};
    const char* label = std::array{"", "zone", "node", "endpoint"}[random_() % 4];
    const HistoryOptions options{topic, label, random_() % 2 == 0 ? kHour : kDay};
    const Charted ours = must(chart(rolled_up, options));
    const Charted theirs = must(chart(raw, options));
    EXPECT_EQ(ours.summary.total, theirs.summary.total);
    ASSERT_EQ(ours.timeline.lines.size(), theirs.timeline.lines.size());
    for (size_t i = 0; i < ours.timeline.lines.size(); ++i) {
      const auto same = [](const Timeline::Point& a, const Timeline::Point& b) {
        return a.value == b.value && a.share == b.share;
      };
      const auto& points = ours.timeline.lines[i].points;
      EXPECT_TRUE(std::equal(points.begin(), points.end(), theirs.timeline.lines[i].points.begin(),
                             theirs.timeline.lines[i].points.end(), same));
    }
    const auto totals = [&](Query& query) {
      std::map<std::string, Number> by_value;
      for (const BreakdownRow& row : must(break_down(query, topic, "zone", 0)).breakdown.rows)
        by_value[row.value] = row.total;
      return by_value;
    };
    EXPECT_EQ(totals(rolled_up), totals(raw));
  }

  std::mt19937 random_;
  testing::TestStore store_;
  Metrics metrics_;
  std::optional<Upkeep> upkeep_;
  std::vector<Sent> sent_;
};

TEST(Rollups, EqualRawSumsUnderLateUploadsAndExpiry) {
  for (unsigned seed = 1; seed <= 4; ++seed) {
    SCOPED_TRACE(seed);
    World world(seed);
    for (int round = 0; round < 20 && !HasFailure(); ++round) {
      world.step();
      for (int i = 0; i < 3; ++i) world.check_a_question();
    }
    world.check_the_whole();
  }
}

}  // namespace
}  // namespace ingle

#include "collect/metrics/rule.h"

#include "base/testing/results.h"
#include "collect/config.h"
#include "collect/discovery/pod_targets.h"

namespace ingle {
namespace {

using testing::fails_with;
using testing::must;

Result<Config> job_with(const std::string& lines) {
  return parse_config("scrape_configs:\n- job_name: shop\n  static_configs: [{targets: ['a:1/app']}]\n  " + lines,
                      {.config_file = "ingle.yaml"});
}

Endpoint last_endpoint(const std::string& lines) {
  const Config config = must(job_with(lines));
  return must(static_targets(config.jobs, config.limits)).at(0).endpoints.back();
}

TEST(MetricRules, AddAnEndpointThatRulesCanMove) {
  EXPECT_EQ(last_endpoint("metrics_path: /m").name, "goroutine");
  const std::string one = "metrics: {a: b}\n  ";
  EXPECT_EQ(last_endpoint(one + "profiling_config: {path_prefix: /admin}").url.text(), "http://a:1/app/metrics");
  EXPECT_EQ(last_endpoint(one + "metrics_path: m?x=y\n  metrics_port: 2").url.text(), "http://a:2/app/m?x=y");
  EXPECT_EQ(last_endpoint(one + "relabel_configs: [{target_label: __metrics_port__, replacement: 3},"
                                " {target_label: __metrics_path__, replacement: /p}]")
                .url.text(),
            "http://a:3/app/p");
  EXPECT_EQ(last_endpoint(one), last_endpoint(one));
  EXPECT_NE(last_endpoint(one), last_endpoint("metrics: {a: c}"));
}

TEST(MetricRules, APodOnSeveralPortsIsAskedOnce) {
  const Config config = must(job_with("metrics: {a: b}"));
  Pod pod;
  pod.ip = "127.0.0.5";
  pod.containers.emplace_back().name = "app";
  for (const auto& [key, value] :
       Labels{{"cpu.scrape", "true"}, {"cpu.port", "9"}, {"memory.scrape", "true"}, {"memory.port", "8"}}) {
    pod.annotations["profiles.grafana.com/" + key] = value;
  }
  const std::vector<Target> targets = resolve_all(config.jobs[0], pod, config.limits).targets;
  EXPECT_EQ(targets.at(0).endpoints.size(), 1U);
  EXPECT_EQ(targets.at(1).endpoints.at(1).url.text(), "http://127.0.0.5:9/metrics");
}

TEST(MetricRules, RealNamesAreAskedForOnlyIfOneIsUsed) {
  const auto asks = [](const std::string& metrics) {
    return metrics_headers(last_endpoint(metrics).metrics)[0].find("allow-utf-8") != std::string::npos;
  };
  EXPECT_FALSE(asks("metrics: {a: 'job:b_total{c=\"d.e\"}'}"));
  EXPECT_TRUE(asks("metrics: {a: http.server.duration}"));
}

TEST(MetricRules, MistakesAreExplained) {
  for (const auto& [lines, words] : std::vector<std::pair<std::string, std::string>>{
           {"metrics: {a: 'rate(b[5m])'}", "line 4: a: bad selector at character 5"},
           {"metrics: {a: '{c=\"d\"}'}", "names a metric"},
           {"metrics: {a: }", "names a metric"},
           {"metrics: {a: '{__name__=~\"b.*\"}'}", "exactly one metric"},
           {"metrics: {a b: c}", "letters, digits"},
           {"metrics: [a]", "keys and values"},
           {"metrics: {a: {selecter: b}}", "did you mean selector?"},
           {"metrics: {a: {selector: b, quantile: 99}}", "between 0 and 1"},
           {"metrics: {a: {selector: b, quantile: 0.5, type: summary}}", "only a histogram"},
           {"metrics: {a: {selector: b, type: meter}}", "counter, gauge"},
           {"metrics: {requests: {selector: b, type: gauge}}", "count of requests"},
           {"metrics_port: http", "number of a port"},
           {"profiling_config: {pprof_config: {metrics: {path: /m}}}", "no name for a profile"}}) {
    EXPECT_TRUE(fails_with(job_with(lines), words)) << lines;
  }
  std::string many = "metrics:";
  for (int i = 0; i < 17; ++i) many += "\n    m" + std::to_string(i) + ": x";
  EXPECT_TRUE(fails_with(job_with(many), "16 metrics at most"));
}

}  // namespace
}  // namespace ingle

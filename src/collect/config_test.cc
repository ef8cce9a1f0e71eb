#include "collect/config.h"

#include "base/files.h"
#include "base/testing/results.h"
#include "base/testing/temporary_folder.h"

namespace ingle {
namespace {

using testing::fails_with;
using testing::must;

Result<std::vector<Target>> targets_of(std::string_view yaml, ScrapeFlags flags = {}) {
  if (flags.config_file.empty()) flags.config_file = "ingle.yaml";
  INGLE_ASSIGN(const Config config, parse_config(yaml, flags));
  return static_targets(config.jobs, config.limits);
}

std::vector<std::string> urls_of(const Target& target) {
  std::vector<std::string> urls;
  urls.reserve(target.endpoints.size());
  for (const Endpoint& endpoint : target.endpoints) urls.push_back(endpoint.url.text());
  return urls;
}

constexpr std::string_view kJob = "scrape_configs:\n  - job_name: shop\n    static_configs:\n      - targets: [a:1]\n";

Result<std::vector<Target>> job_with(std::string_view line) {
  return targets_of(std::string(kJob) + "    " + std::string(line) + "\n");
}

TEST(ScrapeFlag, PollsGosFiveProfiles) {
  for (const char* flag : {"shop=http://a:1", "shop=a:1/", "shop=http://me:pw@a:1/debug/pprof/"}) {
    const Target target = must(targets_of("", {.scrapes = {flag}})).at(0);
    EXPECT_EQ(target.labels, (Labels{{"service_name", "shop"}, {"instance", "a:1"}}));
    EXPECT_EQ(urls_of(target),
              (std::vector<std::string>{"http://a:1/debug/pprof/profile?seconds=7", "http://a:1/debug/pprof/allocs",
                                        "http://a:1/debug/pprof/mutex", "http://a:1/debug/pprof/block",
                                        "http://a:1/debug/pprof/goroutine"}));
  }
}

TEST(ScrapeFlag, MistakesAreExplained) {
  EXPECT_TRUE(fails_with(targets_of("", {.scrapes = {"http://a:1/?x=y"}}), "takes NAME=URL"));
  EXPECT_TRUE(fails_with(targets_of("", {.scrapes = {"shop=file:///etc/passwd"}}), "only http and https"));
  EXPECT_TRUE(fails_with(targets_of("", {.scrapes = {"shop=a:1", "shop=http://a:1"}}), "listed twice"));
  EXPECT_TRUE(fails_with(targets_of("", {.scrapes = {"shop=a:1"}, .cpu_duration = 10 * kSecond}), "does not fit"));
}

TEST(ScrapeFlag, AShortIntervalStillLeavesAGapBetweenCpuProfiles) {
  const Target target = must(targets_of("", {.scrapes = {"shop=a:1"}, .interval = kSecond})).at(0);
  EXPECT_EQ(std::pair(target.endpoints[0].duration, target.endpoints[0].interval), std::pair(kSecond, 2 * kSecond));
  EXPECT_EQ(target.endpoints[1].interval, kSecond);
}

TEST(Config, ReadsJobsInPrometheussManner) {
  const std::vector<Target> targets = must(targets_of(R"(
x-shared: &shared {scheme: https, scrape_interval: 1m}
global:
  scrape_timeout: 3s
  external_labels: {region: eu, zone: none}
scrape_configs:
  - job_name: shop
    <<: *shared
    scrape_interval: 30s
    cpu_duration: 5s
    params: {key: [a b]}
    basic_auth: {username: me, password: secret}
    profiling_config:
      path_prefix: /admin
      pprof_config:
        heap: {path: "/heap?gc=1"}
        mutex: {enabled: false}
        block: {enabled: false}
        goroutine: {enabled: no}
        fgprof: {path: /fgprof, delta: true, seconds: 2}
    static_configs:
      - targets: [a:1, "[::1]:2"]
        labels: {zone: 7}
      - {targets: [b:1], labels: {service_name: till}}
)"));
  ASSERT_EQ(targets.size(), 3U);
  EXPECT_EQ(targets[1].labels,
            (Labels{{"service_name", "shop"}, {"instance", "[::1]:2"}, {"region", "eu"}, {"zone", "7"}}));
  EXPECT_EQ(targets[2].labels.at("service_name"), "till");
  EXPECT_EQ(urls_of(targets[0]), (std::vector<std::string>{"https://a:1/admin/debug/pprof/profile?key=a%20b&seconds=5",
                                                           "https://a:1/admin/heap?gc=1&key=a%20b",
                                                           "https://a:1/admin/fgprof?key=a%20b&seconds=2"}));
  const Endpoint& cpu = targets[0].endpoints[0];
  EXPECT_EQ(std::pair(cpu.interval, cpu.timeout), std::pair(30 * kSecond, 8 * kSecond));
  EXPECT_EQ(targets[0].endpoints[1].nature, Nature::kCumulative);
  EXPECT_EQ(targets[0].http.password.value, "secret");
}

TEST(Config, AFlagWinsOverGlobalAndAJobOverBoth) {
  const std::string yaml = "global: {scrape_interval: 1m}\n" + std::string(kJob);
  const auto interval = [](const Result<std::vector<Target>>& targets) {
    return must(targets)[0].endpoints[1].interval;
  };
  EXPECT_EQ(interval(targets_of(yaml)), kMinute);
  EXPECT_EQ(interval(targets_of(yaml, {.interval = 5 * kSecond})), 5 * kSecond);
  EXPECT_EQ(interval(targets_of(yaml + "    scrape_interval: 3s", {.interval = 5 * kSecond})), 3 * kSecond);
}

TEST(Config, ReadsTheSameHoweverItWasSaved) {
  std::string windows = "\xEF\xBB\xBF---\r\n";
  std::string utf16 = "\xFF\xFE";
  std::string old_mac = "# Jobs\r";
  for (const char c : kJob) {
    windows += c == '\n' ? std::string("  \r\n") : std::string(1, c);
    utf16 += {c, '\0'};
    old_mac += c == '\n' ? '\r' : c;
  }
  EXPECT_EQ(must(targets_of(windows)), must(targets_of(kJob)));
  EXPECT_EQ(must(targets_of(old_mac)), must(targets_of(kJob)));
  EXPECT_EQ(must(targets_of(utf16)), must(targets_of(kJob)));
}

TEST(Config, FilesAreFoundBesideIt) {
  const testing::TemporaryFolder folder;
  must(write_file(folder / "token", "t\n"));
  const auto targets =
      targets_of(std::string(kJob) + "    bearer_token_file: token", {.config_file = folder / "c.yaml"});
  EXPECT_EQ(must(targets)[0].http.credentials.file, folder / "token");
}

TEST(Config, LimitsTakeUnits) {
  EXPECT_EQ(must(parse_config("limits: {max_body_bytes: 2GiB}", {})).limits.max_body_bytes, 2048 * kMiB);
  EXPECT_TRUE(fails_with(parse_config("limits: {max_connections: -1}", {}), "not a positive whole number"));
}

TEST(Config, EachMistakeGetsItsLineAndCause) {
  const std::vector<std::pair<const char*, const char*>> mistakes = {
      {"scrape_intervall: 5s",
       "ingle.yaml line 5: there is no setting \"scrape_intervall\"; did you mean scrape_interval?"},
      {"scrape_interval: 5", "line 5: scrape_interval: \"5\" is not a length of time"},
      {"scrape_interval: [5s]", "line 5: scrape_interval: expected a single value"},
      {"job_name: again", "line 5: \"job_name\" is given twice"},
      {"scheme: ftp", "line 5: scheme: it must be http or https"},
      {"scheme:\u00A0https", "line 5: this line has a no-break space"},
      {"cpu_duration: 1.5s", "whole seconds"},
      {"tls_config: yes", "line 5: tls_config: expected keys and values"},
      {"tls_config: {ca_file: gone.pem}", "line 5: ca_file: cannot read gone.pem"},
      {"basic_auth: {password: x}", "needs a username"},
      {"follow_redirects: maybe", "neither true nor false"},
      {"profiling_config: {pprof_config: {memroy: {enabled: true}}}", "so it needs a path"},
      {"profiling_config: {pprof_config: {memory: {delta: true}}}", "would subtract the memory in use"},
      {"params: {a: [b}", "line 5: this is not valid YAML"},
      {"params: &self {a: *self}", "nested too deep"},
      {"  - targets: ['a b:1']", "line 5: targets: \"http://a b:1\" is not a usable address"},
  };
  for (const auto& [line, message] : mistakes) EXPECT_TRUE(fails_with(job_with(line), message)) << line;
  EXPECT_TRUE(fails_with(targets_of("scrape_configs:\n\t- job_name: a"), "line 2: YAML is indented with spaces"));
  EXPECT_TRUE(fails_with(targets_of("scrape_configs:\n  - jobname: a"), "did you mean job_name?"));
  EXPECT_TRUE(fails_with(targets_of("scrape_configs: [{job_name: a}, {job_name: a}]"), "another job has this name"));
  EXPECT_TRUE(fails_with(targets_of("global: {}\n---\nlimits: {}"), "line 3: a second document"));
}

}  // namespace
}  // namespace ingle

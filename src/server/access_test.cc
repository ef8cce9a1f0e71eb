// Walks every route that the real server has.
#include <fmt/core.h>

#include <set>

#include "access/tokens.h"
#include "base/base64.h"
#include "base/testing/data.h"
#include "base/testing/results.h"
#include "base/testing/temporary_folder.h"
#include "base/text.h"
#include "client/server_refusal.h"
#include "collect/forward/batch.h"
#include "native/testing/fixtures.h"
#include "profile/transfer.h"
#include "server/page.h"
#include "server/server.h"
#include "settings/settings.h"
#include "store/testing/uploads.h"

namespace ingle {
namespace {

using testing::must;

constexpr int kAdmitted = 0;

// As docs/openapi.yaml writes it.
std::string documented_name(const Route& route) {
  std::string path = route.path;
  if (path.ends_with("...}")) path.erase(path.size() - 4, 3);
  return fmt::format("{} {}", to_lower(route.method), path);
}

// It names nothing that exists, so a route that looked first would answer 404 in place of a refusal.
std::string some_path(const Route& route) {
  std::vector<std::string> segments;
  for (const std::string_view part : split(route.path, '/')) segments.emplace_back(part.starts_with('{') ? "x" : part);
  return join(segments, "/");
}

HttpAnswer send(const std::string& method, const std::string& url, const std::vector<std::string>& headers,
                std::optional<std::string_view> body = {}) {
  HttpClient client;
  std::optional<Result<HttpAnswer>> got;
  client.start({must(Url::parse(url)), {}, kMinute, 64 * kMiB, body, method, headers},
               [&](Result<HttpAnswer> done) { got = std::move(done); });
  while (!got) client.run(kSecond);
  return must(std::move(*got));
}

class AccessTest : public ::testing::Test {
 protected:
  Server& server() { return *server_; }

  std::string header_for(Scope scope) {
    return "Authorization: Bearer " + must(create_token(*table_, scope_name(scope), scope, 1)).secret;
  }
  void revoke(Scope scope) { must(revoke_token(*table_, scope_name(scope), 2)); }

  // Expects of each route the status that `refusal` gives for its scope, or that it is let in.
  void walk(const std::string& header, const std::function<int(Scope)>& refusal) {
    for (const Route& route : server().routes()) {
      const int wanted = route.scope == Scope::kOpen ? kAdmitted : refusal(route.scope);
      EXPECT_EQ(refusal_of(route, header), wanted) << documented_name(route) << " with " << header.substr(0, 24);
    }
  }

  int refusal_of(const Route& route, const std::string& header) {
    const HttpAnswer answer = send(route.method, server().url() + some_path(route),
                                   header.empty() ? std::vector<std::string>() : std::vector{header});
    EXPECT_EQ(answer.body.find("there is no route"), std::string::npos) << documented_name(route);
    const bool is_bad_header = answer.status == 400 && answer.body.find("Authorization") != std::string::npos;
    return is_bad_header || denial_in(answer) ? answer.status : kAdmitted;
  }

 private:
  testing::TemporaryFolder folder_;
  std::unique_ptr<Server> server_ = must(Server::start({"127.0.0.1:0", folder_.path()}, {}, system_clock()));
  std::unique_ptr<TokenTable> table_ = must(open_token_table(folder_.path()));
};

TEST_F(AccessTest, EveryRouteIsDocumentedWithItsScope) {
  const Settings api = must(Settings::parse(api_file("openapi.yaml"), "openapi.yaml"));
  const std::set<std::string> methods = {"get", "post", "put", "patch", "delete"};
  std::map<std::string, std::string> documented;
  for (const auto& [path, item] : api.root()["paths"].entries()) {
    for (const std::string& method : methods) {
      if (item[method]) documented[fmt::format("{} {}", method, path)] = item[method]["x-scope"].text();
    }
  }
  for (const Route& route : server().routes()) {
    const auto entry = documented.extract(documented_name(route));
    EXPECT_EQ(entry ? entry.mapped() : "no such operation", scope_name(route.scope))
        << "the x-scope of " << documented_name(route);
  }
  for (const auto& entry : documented) ADD_FAILURE() << "the server has no route " << entry.first;
}

TEST_F(AccessTest, WithoutTokensEveryRouteIsOpenWhateverIsSent) {
  for (const char* header : {"", "Authorization: Bearer anything", "Authorization: Basic dTpw"}) {
    walk(header, [](Scope) { return kAdmitted; });
  }
}

TEST_F(AccessTest, EachScopeIncludesThoseBelowIt) {
  for (const std::string& name : token_scope_names()) {
    const Scope held = must(token_scope_named(name));
    walk(header_for(held), [held](Scope needed) { return needed <= held ? kAdmitted : 403; });
  }
}

TEST_F(AccessTest, NoTokenMayReadUnlessThatIsSwitchedOff) {
  const std::string reader = header_for(Scope::kRead);
  walk("", [](Scope needed) { return needed == Scope::kRead ? kAdmitted : 401; });
  server().reload(parse_config("access: {anonymous_read: false}", {}));
  walk("", [](Scope) { return 401; });
  walk(reader, [](Scope needed) { return needed == Scope::kRead ? kAdmitted : 403; });
}

TEST_F(AccessTest, BadCredentialsAreRefusedEvenForReading) {
  const std::string admin = header_for(Scope::kAdmin);
  const std::string secret = admin.substr(admin.rfind(' ') + 1);
  walk("authorization: bEARER   " + secret, [](Scope) { return kAdmitted; });
  for (const std::string& value : {"Digest " + secret, "Basic " + to_base64(secret), "Basic " + to_base64(secret + ":"),
                                   secret, "Bearer " + secret + " x", std::string("Bearer")}) {
    walk("Authorization: " + value, [](Scope) { return 400; });
  }
  walk("Authorization: Bearer " + std::string(64, '0'), [](Scope) { return 401; });
  walk("Authorization: Bearer short", [](Scope) { return 401; });
  revoke(Scope::kAdmin);
  walk(admin, [](Scope) { return 401; });
  walk("", [](Scope needed) { return needed == Scope::kRead ? kAdmitted : 401; });
}

TEST_F(AccessTest, ATokenMayBeABasicPasswordOrAnApiKey) {
  const std::string header = header_for(Scope::kSubmit);
  const std::string secret = header.substr(header.rfind(' ') + 1);
  const auto refusal = [](Scope needed) { return needed <= Scope::kSubmit ? kAdmitted : 403; };
  walk("DD-API-KEY: " + secret, refusal);
  walk("DD-API-KEY: " + secret.substr(32), [](Scope) { return 401; });
  for (const Route& route : server().routes()) {
    if (route.scope == Scope::kOpen) continue;
    const bool is_lnt = route.path.starts_with("/api/suites");
    for (const char* user : {":", "ingle:"})
      EXPECT_EQ(refusal_of(route, "Authorization: basic " + to_base64(user + secret)),
                is_lnt ? 400 : refusal(route.scope));
    EXPECT_EQ(refusal_of(route, "Authorization: Basic " + to_base64(secret + ":wrong")), is_lnt ? 400 : 401);
  }
}

TEST_F(AccessTest, AnotherSiteCanUseNothingOfAnOpenServer) {
  for (const Route& route : server().routes()) {
    EXPECT_EQ(refusal_of(route, "Sec-Fetch-Site: cross-site"), 403);
    EXPECT_EQ(refusal_of(route, "Sec-Fetch-Site: same-origin"), kAdmitted);
  }
}

constexpr std::string_view kCpuType = "process_cpu:cpu:nanoseconds:cpu:nanoseconds";
constexpr std::string_view kRun = "11111111-2222-4333-8444-555555555555";

// A closed server whose clock stands still. Whatever fill() makes has the names that ask() asks for.
class TenantServer {
 public:
  TenantServer() {
    must(write_file(source_ / "work.go", "package main\nfunc work() {\n\tsecret()\n}\n"));
    admin_ = bearer("ana", "");
  }

  Server& server() { return *server_; }
  std::vector<std::string> naming(const std::string& tenant) { return {admin_, "X-Scope-OrgID: " + tenant}; }
  std::string bearer(const std::string& name, const std::string& tenant) {
    return "Authorization: Bearer " + must(create_token(*table_, name, Scope::kAdmin, 1, {tenant})).secret;
  }

  // Returns the UUID of an LNT profile.
  std::string fill(const std::string& tenant) {
    const auto ask = [&](const std::string& method, const std::string& target, const std::string& body) {
      return must(body_of_success(send(method, server_->url() + target, naming(tenant), body)));
    };
    const std::string native =
        write_transfer(testing::bare_profile("/opt/shop", testing::build_id_of("gcc"), testing::shop_stacks()));
    const Timing timing{testing::kEpoch - kMinute, kSecond, kSecond};
    ask("POST", "/api/v1/batch",
        encode_batch({{.labels = {{"service_name", "shop"}}, .name = "process_cpu"}, timing, native, 5}));
    ask("POST", "/ingest?name=shop&from=now-1m&until=now", "main;work 7\n");
    send("POST", server_->url() + "/ingest?name=shop&format=pprof", naming(tenant), "damaged");
    ask("POST", "/api/v1/binaries", testing::binary_bytes("gcc"));
    ask("POST", "/api/v1/pins?name=kept", "");
    ask("POST", "/api/v1/tokens?name=kept&scope=read&tenant=" + tenant, "");
    ask("POST", "/api/suites/nts/runs",
        fmt::format(R"({{"format_version":"5","uuid":"{}","machine":{{"name":"kept"}},"commit":{{"value":"kept"}},)"
                    R"("tests":[{{"name":"t","profile":"{}"}}]}})",
                    kRun, to_base64(testing::data_file("lnt/shop.lntprof"))));
    const std::string profiles = must(body_of_success(
        send("GET", fmt::format("{}/api/suites/nts/runs/{}/profiles", server_->url(), kRun), naming(tenant))));
    return must(Settings::parse_json(profiles, "")).root()["items"].items().at(0)["uuid"].text();
  }

  // The jobs scrape this server, which has no profiles of itself.
  void give_source_and_targets() {
    const std::string job = fmt::format("scrape_interval: 1h, static_configs: [{{targets: ['{}']}}]", server_->url());
    const std::string yaml = fmt::format(
        "source_code: [{{path: {0}}}, {{path: {0}, tenants: blue}}]\n"
        "scrape_configs: [{{job_name: a, {1}}}, {{job_name: b, tenant: blue, {1}}}]",
        source_.path(), job);
    server_->reload(must(parse_config(yaml, {})));
  }

  std::string ask(const Route& route, const std::vector<std::string>& headers, const std::string& profile) {
    const std::map<std::string_view, std::string_view> values = {
        {"{suite}", "nts"}, {"{uuid}", route.path.find("/profiles/") != std::string::npos ? profile : kRun}};
    std::vector<std::string> segments;
    for (const std::string_view part : split(route.path, '/'))
      segments.emplace_back(values.contains(part) ? values.at(part) : part.starts_with('{') ? "kept" : part);
    std::string query =
        fmt::format("?name={}&suite=nts&run={}&test=t&label=service_name&file=work.go&lines=3&build_id={}{}",
                    route.path.ends_with("/label-values") ? "service_name" : "kept", kRun, testing::build_id_of("gcc"),
                    route.path.ends_with("/code") ? "" : "&function=work");
    for (const char* name : {"query", "leftQuery", "rightQuery"}) {
      if (route.path.starts_with("/pyroscope/render")) query += fmt::format("&{}={}%7B%7D", name, kCpuType);
    }
    std::vector<std::string> all = headers;
    std::optional<std::string> body;
    if (route.path.starts_with("/querier")) {
      const int64_t end = testing::kEpoch / kMillisecond;
      const std::string selection = fmt::format(R"("start":{},"end":{},"labelSelector":"{{}}","profileTypeID":"{}")",
                                                end - 3'600'000, end, kCpuType);
      body = fmt::format(R"({{{0},"name":"service_name","step":15,"left":{{{0}}},"right":{{{0}}}}})", selection);
      all.emplace_back("Content-Type: application/json");
    }
    const HttpAnswer answer = send(route.method, server_->url() + join(segments, "/") + query, all, body);
    return fmt::format("{} {}", answer.status, answer.body);
  }

 private:
  testing::TemporaryFolder folder_;
  testing::TemporaryFolder source_;
  testing::ManualClock clock_;
  std::unique_ptr<Server> server_ = must(Server::start({"127.0.0.1:0", folder_.path()}, {}, clock_));
  std::unique_ptr<TokenTable> table_ = must(open_token_table(folder_.path()));
  std::string admin_;
};

TEST(TenantTest, NoRouteShowsOrChangesWhatOtherTenantsHave) {
  TenantServer empty;
  TenantServer full;
  full.give_source_and_targets();
  const std::string usual_profile = full.fill("anonymous");
  const std::string blue_profile = full.fill("blue");
  const std::string red_of_empty = empty.bearer("own", "red");
  const std::string red = full.bearer("own", "red");

  for (const Route& route : full.server().routes()) {
    if (route.scope == Scope::kOpen) continue;
    SCOPED_TRACE(documented_name(route));
    const bool is_of_server = route.path == "/metrics" || route.path == "/api/v1/tokens" ||
                              route.path == "/api/v1/tenants" || route.path == "/api/v1/whoami";
    for (const std::string& profile : {usual_profile, blue_profile}) {
      EXPECT_EQ(full.ask(route, {red}, profile), empty.ask(route, {red_of_empty}, profile));
      if (!is_of_server) {
        EXPECT_EQ(full.ask(route, full.naming("red"), profile), empty.ask(route, empty.naming("red"), profile));
      }
    }
  }

  // The same questions do find something where there is something, so red's attempts to delete missed too.
  std::vector<std::string> blind;
  for (const Route& route : full.server().routes()) {
    if (route.scope == Scope::kOpen || (route.method != "GET" && !route.path.starts_with("/querier"))) continue;
    if (full.ask(route, full.naming("blue"), blue_profile) == empty.ask(route, empty.naming("blue"), blue_profile))
      blind.push_back(route.path);
  }
  std::erase(blind, "/api/v1/whoami");
  std::erase(blind, "/api/v1/cluster");
  // These two need span ids, which the samples lack.
  std::erase(blind, "/querier.v1.QuerierService/SelectMergeSpanProfile");
  std::erase(blind, "/querier.v1.QuerierService/SelectHeatmap");
  EXPECT_EQ(blind, std::vector<std::string>());

  for (const Route& route : full.server().routes()) {
    if (route.scope == Scope::kOpen) continue;
    SCOPED_TRACE(documented_name(route));
    EXPECT_TRUE(full.ask(route, {red, "X-Scope-OrgID: blue"}, blue_profile).starts_with("403"));
    EXPECT_TRUE(full.ask(route, {"X-Scope-OrgID: blue"}, blue_profile).starts_with("401"));
    EXPECT_TRUE(full.ask(route, full.naming("blue|red"), blue_profile).starts_with("400"));
  }
}

}  // namespace
}  // namespace ingle

// Walks every route that the real server has.
#include <fmt/core.h>

#include <set>

#include "access/tokens.h"
#include "base/testing/results.h"
#include "base/testing/temporary_folder.h"
#include "base/text.h"
#include "collect/server_refusal.h"
#include "collect/settings.h"
#include "server/page.h"
#include "server/server.h"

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
    HttpRequest request{.url = must(Url::parse(server().url() + some_path(route))),
                        .timeout = kMinute,
                        .max_body_bytes = 64 * kMiB,
                        .method = route.method};
    if (!header.empty()) request.headers.push_back(header);
    std::optional<Result<HttpAnswer>> got;
    client_.start(request, [&](Result<HttpAnswer> done) { got = std::move(done); });
    while (!got) client_.run(kSecond);
    const HttpAnswer answer = must(std::move(*got));
    EXPECT_EQ(answer.body.find("there is no route"), std::string::npos) << documented_name(route);
    const bool is_bad_header = answer.status == 400 && answer.body.find("Authorization") != std::string::npos;
    return is_bad_header || denial_in(answer) ? answer.status : kAdmitted;
  }

 private:
  testing::TemporaryFolder folder_;
  std::unique_ptr<Server> server_ = must(Server::start({"127.0.0.1:0", folder_.path()}, {}, system_clock()));
  std::unique_ptr<TokenTable> table_ = must(open_token_table(folder_.path()));
  HttpClient client_;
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
  for (const std::string& value : {"Basic " + secret, secret, "Bearer " + secret + " x", std::string("Bearer")}) {
    walk("Authorization: " + value, [](Scope) { return 400; });
  }
  walk("Authorization: Bearer " + std::string(64, '0'), [](Scope) { return 401; });
  walk("Authorization: Bearer short", [](Scope) { return 401; });
  revoke(Scope::kAdmin);
  walk(admin, [](Scope) { return 401; });
  walk("", [](Scope needed) { return needed == Scope::kRead ? kAdmitted : 401; });
}

TEST_F(AccessTest, AnotherSiteCanChangeNothingOnAnOpenServer) {
  for (const Route& route : server().routes()) {
    EXPECT_EQ(refusal_of(route, "Sec-Fetch-Site: cross-site"), route.method == "GET" ? kAdmitted : 403);
    EXPECT_EQ(refusal_of(route, "Sec-Fetch-Site: same-origin"), kAdmitted);
  }
}

}  // namespace
}  // namespace ingle

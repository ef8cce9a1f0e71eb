#include <mutex>

#include "access/token_table.h"
#include "store/sqlite/folder.h"

namespace ingle {
namespace {

using sqlite::Connection;

constexpr const char* kTable = R"(
  CREATE TABLE IF NOT EXISTS tokens (
    id INTEGER PRIMARY KEY,
    name BLOB NOT NULL,
    scope BLOB NOT NULL,
    tenant BLOB NOT NULL,
    sha256 BLOB NOT NULL,
    created_ns INTEGER NOT NULL,
    revoked_ns INTEGER
  );
  CREATE UNIQUE INDEX IF NOT EXISTS tokens_by_tenant_and_name ON tokens (tenant, name) WHERE revoked_ns IS NULL;
  DROP INDEX IF EXISTS tokens_by_name;
)";

// Tokens from before there were tenants have the default one in that column, and are bound to none. So a binding is
// written with a sign before it.
std::string binding_of(std::string_view tenant) {
  return tenant.empty() ? std::string(kDefaultTenant) : std::string("=").append(tenant);
}

std::optional<std::string> tenant_in(std::string_view binding) {
  if (binding == kDefaultTenant) return "";
  if (binding.size() > 1 && binding.front() == '=') return std::string(binding.substr(1));
  return {};
}

class SqliteTokenTable : public TokenTable {
 public:
  SqliteTokenTable(std::unique_ptr<Connection> reader, std::unique_ptr<Connection> writer)
      : reader_(std::move(reader)), writer_(std::move(writer)) {}

  Result<std::vector<Token>> list() override {
    std::vector<Token> tokens;
    const auto read = [&](const sqlite::Row& row) -> Status {
      const Result<Scope> scope = token_scope_named(row.bytes(1));
      if (!scope) return fail(Fault::kInternal, reader_->place() + " is damaged: a token has an unknown scope");
      const std::optional<std::string> tenant = tenant_in(row.bytes(2));
      if (!tenant) return fail(Fault::kInternal, reader_->place() + " is damaged: a token's tenant is unreadable");
      tokens.push_back({std::string(row.bytes(0)), *scope, *tenant, std::string(row.bytes(3)), row.integer(4),
                        row.integer_or_null(5)});
      return {};
    };
    const std::lock_guard lock(reading_);
    INGLE_TRY(
        reader_->run("SELECT name, scope, tenant, sha256, created_ns, revoked_ns FROM tokens ORDER BY id", {}, read));
    return tokens;
  }

  Result<int64_t> version() override {
    const std::lock_guard lock(reading_);
    INGLE_ASSIGN(const auto changes, reader_->integer("SELECT count(*) + count(revoked_ns) FROM tokens"));
    return changes.value_or(0);
  }

  Result<bool> add(const Token& token) override {
    return change("INSERT OR IGNORE INTO tokens (name, scope, tenant, sha256, created_ns) VALUES (?, ?, ?, ?, ?)",
                  {token.name, scope_name(token.scope), binding_of(token.tenant), token.hash, token.created});
  }

  Result<bool> revoke(std::string_view name, std::string_view tenant, Nanos now) override {
    return change("UPDATE tokens SET revoked_ns = ? WHERE name = ? AND tenant = ? AND revoked_ns IS NULL",
                  {now, name, binding_of(tenant)});
  }

 private:
  Result<bool> change(const char* sql, sqlite::Parameters parameters) {
    const std::lock_guard lock(writing_);
    INGLE_TRY(writer_->run(sql, parameters));
    return writer_->changed_rows() > 0;
  }

  // Apart, since a writer may wait behind uploads.
  std::mutex reading_;
  std::unique_ptr<Connection> reader_;
  std::mutex writing_;
  std::unique_ptr<Connection> writer_;
};

}  // namespace

Result<std::unique_ptr<TokenTable>> open_token_table(const std::string& folder) {
  INGLE_TRY(sqlite::check_format(folder));
  // Opening would make an empty catalog, which hides the loss.
  if (file_size(sqlite::head_path(folder)).value_or(0) == 0) {
    return fail(Fault::kBadInput, sqlite::head_path(folder) + " is missing or empty; restore a backup");
  }
  INGLE_ASSIGN(std::unique_ptr<Connection> writer, sqlite::open_head(folder));
  INGLE_TRY(writer->script(kTable));
  INGLE_ASSIGN(std::unique_ptr<Connection> reader, sqlite::open_head(folder));
  return std::unique_ptr<TokenTable>(std::make_unique<SqliteTokenTable>(std::move(reader), std::move(writer)));
}

}  // namespace ingle

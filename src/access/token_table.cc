#include "access/token_table.h"

#include "store/sqlite/folder.h"

namespace ingle {
namespace {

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

class SqlTokenTable : public TokenTable {
 public:
  explicit SqlTokenTable(std::shared_ptr<sql::Database> database) : database_(std::move(database)) {}

  Result<std::vector<Token>> list() override {
    INGLE_ASSIGN(const sql::Lent db, database_->read());
    std::vector<Token> tokens;
    const auto read = [&](const sql::Row& row) -> Status {
      const Result<Scope> scope = token_scope_named(row.bytes(1));
      if (!scope) return fail(Fault::kInternal, db->place() + " is damaged: a token has an unknown scope");
      const std::optional<std::string> tenant = tenant_in(row.bytes(2));
      if (!tenant) return fail(Fault::kInternal, db->place() + " is damaged: a token's tenant is unreadable");
      tokens.push_back({std::string(row.bytes(0)), *scope, *tenant, std::string(row.bytes(3)), row.integer(4),
                        row.integer_or_null(5)});
      return {};
    };
    INGLE_TRY(db->run("SELECT name, scope, tenant, sha256, created_ns, revoked_ns FROM tokens ORDER BY id", {}, read));
    return tokens;
  }

  // A database that has lost commits may come to the same number of changes with other tokens.
  Result<int64_t> version() override {
    INGLE_ASSIGN(const sql::Lent db, database_->connect());
    INGLE_ASSIGN(const auto changes, db->integer("SELECT count(*) + count(revoked_ns) FROM tokens"));
    return changes.value_or(0) == 0 ? 0 : *changes + static_cast<int64_t>(db->era() / 4);
  }

  Result<bool> add(const Token& token) override {
    return change(
        "INSERT INTO tokens (name, scope, tenant, sha256, created_ns) VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
        {token.name, scope_name(token.scope), binding_of(token.tenant), token.hash, token.created});
  }

  Result<bool> revoke(std::string_view name, std::string_view tenant, Nanos now) override {
    return change("UPDATE tokens SET revoked_ns = ? WHERE name = ? AND tenant = ? AND revoked_ns IS NULL",
                  {now, name, binding_of(tenant)});
  }

 private:
  Result<bool> change(const char* statement, sql::Parameters parameters) {
    INGLE_ASSIGN(const sql::Lent db, database_->write());
    INGLE_TRY(db->run(statement, parameters));
    const bool has_changed = db->changed_rows() > 0;
    INGLE_TRY(db->commit());
    return has_changed;
  }

  std::shared_ptr<sql::Database> database_;
};

}  // namespace

std::unique_ptr<TokenTable> token_table_in(std::shared_ptr<sql::Database> database) {
  return std::make_unique<SqlTokenTable>(std::move(database));
}

Result<std::unique_ptr<TokenTable>> open_token_table(const std::string& folder) {
  INGLE_TRY(sqlite::check_format(folder));
  // Opening would make an empty catalog, which hides the loss.
  if (file_size(sqlite::head_path(folder)).value_or(0) == 0) {
    return fail(Fault::kBadInput, sqlite::head_path(folder) + " is missing or empty; restore a backup");
  }
  const std::shared_ptr<sql::Database> database = sqlite::head_database(folder);
  INGLE_ASSIGN(const sql::Lent db, database->connect());
  INGLE_TRY(db->script(kTable));
  return token_table_in(database);
}

}  // namespace ingle

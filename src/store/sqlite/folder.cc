#include "store/sqlite/folder.h"

#include <fmt/core.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>

#include "base/text.h"
#include "store/sqlite/catalog.h"
#include "store/sqlite/upgrade.h"

namespace ingle::sqlite {
namespace {

constexpr std::string_view kFormatPrefix = "ingle storage format ";

// Each commit writes a page of every table that it touches, so pages are small. FULL makes it wait for the disk.
constexpr const char* kNewFile = "PRAGMA page_size = 4096; PRAGMA auto_vacuum = INCREMENTAL;";
constexpr const char* kSettings = R"(
  PRAGMA journal_mode = WAL;
  PRAGMA synchronous = FULL;
  PRAGMA secure_delete = OFF;
  PRAGMA temp_store = MEMORY;
  PRAGMA wal_autocheckpoint = 1000;
  PRAGMA journal_size_limit = 8388608;
)";

// AUTOINCREMENT keeps an id from ever being used twice, which caches rely on.
constexpr const char* kTables = R"(
  BEGIN IMMEDIATE;
  CREATE TABLE IF NOT EXISTS trees (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    tenant BLOB NOT NULL,
    service BLOB NOT NULL,
    function_tree INTEGER,  -- Of a line tree. NULL in a function tree.
    created_ns INTEGER NOT NULL
  );
  CREATE INDEX IF NOT EXISTS trees_by_service ON trees (tenant, service);
  CREATE TABLE IF NOT EXISTS segments (
    tree INTEGER NOT NULL,
    first INTEGER NOT NULL,
    last INTEGER NOT NULL,
    content BLOB NOT NULL,
    UNIQUE (tree, last)
  );
  CREATE TABLE IF NOT EXISTS head (
    id INTEGER PRIMARY KEY,
    line_tree INTEGER NOT NULL,
    start_ns INTEGER NOT NULL,
    body_hash INTEGER NOT NULL,
    duration_ns INTEGER NOT NULL,
    interval_ns INTEGER NOT NULL,
    requests INTEGER,
    series BLOB NOT NULL,
    totals BLOB NOT NULL,
    vector BLOB NOT NULL
  );
  CREATE INDEX IF NOT EXISTS head_by_time ON head (line_tree, start_ns, body_hash);
  CREATE TABLE IF NOT EXISTS packs (
    name BLOB PRIMARY KEY,
    line_tree INTEGER NOT NULL,
    pin INTEGER NOT NULL,  -- 0 if it is no pin's.
    first_start_ns INTEGER NOT NULL,
    last_start_ns INTEGER NOT NULL,
    profiles INTEGER NOT NULL,
    bytes INTEGER NOT NULL
  );
  CREATE INDEX IF NOT EXISTS packs_by_time ON packs (line_tree, last_start_ns);
  CREATE TABLE IF NOT EXISTS pins (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    tenant BLOB NOT NULL,
    name BLOB NOT NULL,
    selector BLOB NOT NULL,
    from_ns INTEGER NOT NULL,
    to_ns INTEGER NOT NULL,
    created_ns INTEGER NOT NULL,
    UNIQUE (tenant, name)
  );
  CREATE TABLE IF NOT EXISTS archive (
    tenant BLOB NOT NULL,
    service BLOB NOT NULL,
    day_ns INTEGER NOT NULL,
    content BLOB NOT NULL
  );
  CREATE INDEX IF NOT EXISTS archive_by_day ON archive (day_ns);
  CREATE TABLE IF NOT EXISTS marks (name TEXT PRIMARY KEY, value INTEGER NOT NULL);
  PRAGMA user_version = 2;
  COMMIT;
)";
static_assert(kStorageFormat == 2, "set user_version above, and add a step to upgrade_steps()");

Status expect_own_format(std::string_view what, int64_t format) {
  if (format == kStorageFormat) return {};
  const char* advice = format > kStorageFormat ? "use a newer ingle"
                       : can_upgrade(format)   ? "`ingle serve` upgrades it"
                                               : "no release wrote that one, so start with a new folder";
  return fail(Fault::kBadInput, fmt::format("{} has storage format {}, and this ingle knows format {}; {}", what,
                                            format, kStorageFormat, advice));
}

std::string user_name(uid_t id) {
  passwd entry{};
  passwd* found = nullptr;
  std::array<char, 4096> texts{};
  getpwuid_r(id, &entry, texts.data(), texts.size(), &found);
  return found != nullptr ? printable(entry.pw_name) : std::to_string(id);
}

// The usual cause is a service's folder that root has filled, or a command that was run without sudo.
template <class T>
Result<T> with_advice_on_owner(const std::string& path, Result<T> result) {
  struct stat info {};
  if (result || access(path.c_str(), W_OK) == 0 || errno != EACCES) return result;
  if (stat(path.c_str(), &info) != 0 || info.st_uid == geteuid()) return result;
  result.error().message +=
      fmt::format("; it belongs to the user {0}, so run this as {0}, or give the folder to {1} with chown -R",
                  user_name(info.st_uid), user_name(geteuid()));
  return result;
}

}  // namespace

// Later formats may add lines.
Result<int64_t> stored_format(const std::string& folder) {
  if (access(folder.c_str(), X_OK) != 0 && errno == EACCES && is_folder(folder))
    return with_advice_on_owner(folder, Result<int64_t>(system_failure("open the folder " + folder)));
  if (!path_exists(folder)) return fail(Fault::kBadInput, folder + " is no data folder of Ingle: it does not exist");
  if (!path_exists(format_path(folder)))
    return fail(Fault::kBadInput, folder + " is no data folder of Ingle: it has no file FORMAT");
  INGLE_ASSIGN(const std::string content, read_file(format_path(folder), 1024));
  const std::string_view text = trim(content);
  const std::string_view line = trim(text.substr(0, text.find('\n')));
  const auto format = line.starts_with(kFormatPrefix) ? parse_integer(line.substr(kFormatPrefix.size())) : std::nullopt;
  if (format) return *format;
  return fail(Fault::kBadInput,
              fmt::format("{} is no data folder of Ingle: its FORMAT says {}", folder, in_quotes(line)));
}

Status write_format(const std::string& folder, int64_t format) {
  return write_file_durably(format_path(folder), fmt::format("{}{}\n", kFormatPrefix, format));
}

Status check_format(const std::string& folder) {
  INGLE_ASSIGN(const int64_t format, stored_format(folder));
  return expect_own_format("the folder " + folder, format);
}

Status check_head_format(sql::Connection& head) {
  INGLE_ASSIGN(const auto version, head.integer("PRAGMA user_version"));
  return version == 0 ? Status() : expect_own_format(head.place(), version.value_or(0));
}

Result<Descriptor> claim_folder(const std::string& folder) {
  INGLE_ASSIGN(Descriptor lock, with_advice_on_owner(folder, own_folder(folder)));
  INGLE_TRY(path_exists(format_path(folder)) ? upgrade_folder(folder) : write_format(folder, kStorageFormat));
  INGLE_TRY(make_folder(packs_path(folder)));
  // A new, empty catalog would list none of the packs, and they would be swept away.
  INGLE_ASSIGN(const std::vector<std::string> packs, list_files(packs_path(folder)));
  if (!packs.empty() && file_size(head_path(folder)).value_or(0) == 0) {
    return fail(Fault::kBadInput,
                head_path(folder) + " is missing or empty, and the packs cannot be read without it; restore a backup");
  }
  return lock;
}

Result<std::unique_ptr<sql::SqliteConnection>> open_head(const std::string& folder, bool may_write) {
  INGLE_ASSIGN(std::unique_ptr<sql::SqliteConnection> connection,
               with_advice_on_owner(head_path(folder), sql::SqliteConnection::open(head_path(folder), may_write)));
  // Even a reader makes head.db-shm, with its first statement.
  INGLE_TRY(with_advice_on_owner(folder, check_head_format(*connection)));
  if (!may_write) return connection;
  INGLE_ASSIGN(const auto version, connection->integer("PRAGMA user_version"));
  if (version == 0) INGLE_TRY(connection->script(kNewFile));
  INGLE_TRY(connection->script(kSettings));
  if (version == 0) INGLE_TRY(connection->script(kTables));
  return connection;
}

std::shared_ptr<sql::Database> head_database(const std::string& folder, bool may_write) {
  return sql::sqlite_database([folder, may_write] { return open_head(folder, may_write); });
}

}  // namespace ingle::sqlite

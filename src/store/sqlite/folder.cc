// The files of a data folder and their tables. docs/storage.md describes them.
#include "store/sqlite/folder.h"

#include <fmt/core.h>

#include "base/text.h"
#include "store/sqlite/catalog.h"

namespace ingle::sqlite {
namespace {

constexpr std::string_view kFormatPrefix = "ingle storage format ";

// Blobs of a kilobyte or so waste least in rowid tables with large pages. FULL makes a commit wait for the disk.
constexpr const char* kSettings = R"(
  PRAGMA page_size = 16384;
  PRAGMA journal_mode = WAL;
  PRAGMA synchronous = FULL;
  PRAGMA secure_delete = OFF;
  PRAGMA wal_autocheckpoint = 256;
  PRAGMA journal_size_limit = 8388608;
)";

// AUTOINCREMENT keeps an id from ever being used twice. A profile's id is thereby its place in the order of commits,
// which lets a roll-up say which profiles it covers.
constexpr const char* kTables = R"(
  BEGIN IMMEDIATE;
  CREATE TABLE IF NOT EXISTS trees (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    tenant BLOB NOT NULL,
    service BLOB NOT NULL,
    function_tree INTEGER  -- Of a line tree. NULL in a function tree.
  );
  CREATE INDEX IF NOT EXISTS trees_by_service ON trees (tenant, service);
  CREATE TABLE IF NOT EXISTS segments (
    tree INTEGER NOT NULL,
    number INTEGER NOT NULL,
    content BLOB NOT NULL,
    UNIQUE (tree, number)
  );
  CREATE TABLE IF NOT EXISTS series (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    tenant BLOB NOT NULL,
    service BLOB NOT NULL,
    description BLOB NOT NULL,
    UNIQUE (tenant, service, description)
  );
  CREATE TABLE IF NOT EXISTS profiles (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    series INTEGER NOT NULL,
    start_ns INTEGER NOT NULL,
    duration_ns INTEGER NOT NULL,
    interval_ns INTEGER NOT NULL,
    body_hash INTEGER NOT NULL,
    requests INTEGER,
    line_tree INTEGER NOT NULL,
    function_tree INTEGER NOT NULL,
    totals BLOB NOT NULL,
    vector BLOB NOT NULL,
    UNIQUE (series, start_ns, body_hash)
  );
  PRAGMA user_version = 1;
  COMMIT;
)";

Status check_format(const std::string& folder, const std::string& marker) {
  INGLE_ASSIGN(const std::string content, read_file(marker, 1024));
  const std::string_view line = trim(content);
  const auto format = line.starts_with(kFormatPrefix) ? parse_integer(line.substr(kFormatPrefix.size())) : std::nullopt;
  if (format == kStorageFormat) return {};
  if (format > kStorageFormat) {
    return fail(Fault::kBadInput,
                fmt::format("the folder {} has storage format {}, and this ingle knows format {}; use a newer ingle",
                            folder, *format, kStorageFormat));
  }
  return fail(Fault::kBadInput,
              fmt::format("{} is no data folder of Ingle: {} says {}", folder, marker, in_quotes(line)));
}

}  // namespace

Result<Descriptor> claim_folder(const std::string& folder) {
  INGLE_ASSIGN(Descriptor lock, own_folder(folder));
  const std::string marker = folder + "/FORMAT";
  INGLE_TRY(path_exists(marker) ? check_format(folder, marker)
                                : write_file_durably(marker, fmt::format("{}{}\n", kFormatPrefix, kStorageFormat)));
  return lock;
}

Result<std::unique_ptr<Connection>> open_head(const std::string& folder) {
  // SQLite would read a name that starts with "file:" as a URI.
  const std::string path = fmt::format("{}{}/head.db", folder.starts_with("file:") ? "./" : "", folder);
  INGLE_ASSIGN(std::unique_ptr<Connection> connection, Connection::open(path));
  INGLE_TRY(connection->script(kSettings));
  INGLE_ASSIGN(const auto version, connection->integer("PRAGMA user_version"));
  if (version == 0) INGLE_TRY(connection->script(kTables));
  return connection;
}

}  // namespace ingle::sqlite

#include "cluster/bulletin.h"

#include "base/block.h"
#include "base/hash.h"

namespace ingle::cluster {
namespace {

// A large report is posted less often: that of 10,000 targets every ten seconds or so.
constexpr Nanos kPausePerByte = 2 * kSecond / kMiB;

}  // namespace

Bulletin::Bulletin(Membership& membership, std::string topic, std::function<std::string()> write)
    : membership_(membership), topic_(std::move(topic)), write_(std::move(write)) {
  posting_.start([this] { return post_changes(); });
}

Result<std::vector<std::string>> Bulletin::reports() const {
  INGLE_ASSIGN(const sql::Lent connection, membership_.connect_for_request());
  INGLE_ASSIGN(std::vector<std::string> reports, read_reports(*connection, topic_, membership_.stay()->id()));
  reports.push_back(write_());
  return reports;
}

Nanos Bulletin::post_changes() {
  const std::string report = write_();
  const std::pair current(membership_.stay()->id(), fingerprint(report));
  if (posted_ != current) {
    const Result<sql::Lent> connection = membership_.connect();
    const bool posted = connection && post_report(**connection, current.first, topic_, report);
    posted_ = posted ? std::optional(current) : std::nullopt;
  }
  return membership_.beat() + static_cast<Nanos>(report.size()) * kPausePerByte;
}

Status post_report(sql::Connection& connection, int64_t node, std::string_view topic, std::string_view report) {
  std::string block;
  append_block(block, report);
  return connection.run(
      "INSERT INTO node_reports (node, topic, checksum, content) VALUES (?, ?, ?, ?) "
      "ON CONFLICT (topic, node) DO UPDATE SET checksum = excluded.checksum, content = excluded.content",
      {node, topic, static_cast<int64_t>(fingerprint(report)), block});
}

Result<std::vector<std::string>> read_reports(sql::Connection& connection, std::string_view topic, int64_t except) {
  std::vector<std::string> reports;
  std::string buffer;
  const auto add = [&](const sql::Row& row) -> Status {
    Cursor in(row.bytes(0));
    reports.emplace_back(read_block(in, buffer));
    if (in.failed()) return fail(Fault::kInternal, "a node's report in the database is damaged");
    return {};
  };
  INGLE_TRY(connection.run("SELECT content FROM node_reports WHERE topic = ? AND node <> ? ORDER BY node",
                           {topic, except}, add));
  return reports;
}

}  // namespace ingle::cluster

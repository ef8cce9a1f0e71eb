#include "cluster/target_claims.h"

#include <algorithm>

#include "base/hash.h"
#include "base/number_bytes.h"
#include "cluster/bulletin.h"

namespace ingle::cluster {
namespace {

constexpr std::string_view kOffers = "offers 1";

std::string as_list(const TargetKeys& keys) {
  return sql::integer_list(std::vector<int64_t>(keys.begin(), keys.end()));
}

// An offer names its node, so this changes with the nodes as well as with their targets.
int64_t basis_of(const std::string& checksums) { return static_cast<int64_t>(fingerprint(checksums)); }

Result<int64_t> read_basis(sql::Connection& connection) {
  std::string checksums;
  const auto add = [&](const sql::Row& row) {
    append_fixed(checksums, static_cast<uint64_t>(row.integer(0)));
    return Status();
  };
  INGLE_TRY(connection.run("SELECT checksum FROM node_reports WHERE topic = ? ORDER BY node", {kOffers}, add));
  return basis_of(checksums);
}

}  // namespace

Status TargetClaims::offer(sql::Connection& connection, const TargetKeys& keys) const {
  return post_report(connection, node_, kOffers, encode_shares({{node_, keys}}));
}

Result<bool> TargetClaims::follow_plan(sql::Connection& connection) {
  INGLE_ASSIGN(const int64_t basis, read_basis(connection));
  Edition edition;
  Shares shares;
  const auto read = [&](const sql::Row& row) {
    edition = {row.integer(0), row.integer(1)};
    shares = decode_shares(row.bytes(2)).value_or(Shares());
    return Status();
  };
  // The plan itself is sent only if it is of use.
  const Edition known = edition_.value_or(Edition{-1});
  INGLE_TRY(connection.run(
      "SELECT version, basis, CASE WHEN version <> ?1 OR basis <> ?2 OR basis <> ?3 THEN content END FROM scrape_plan",
      {known.version, known.basis, basis}, read));
  if (edition.basis != basis) {
    INGLE_ASSIGN(const bool made, make_plan(connection, edition, shares));
    if (!made) return false;
  }
  if (std::exchange(edition_, edition) == edition) return false;
  return std::exchange(share_, shares[node_]) != share_;
}

// Replaces the plan that it is given. False if another node was faster.
Result<bool> TargetClaims::make_plan(sql::Connection& connection, Edition& edition, Shares& shares) {
  INGLE_ASSIGN(const std::vector<std::string> reports, read_reports(connection, kOffers));
  Shares offers;
  std::string checksums;
  for (const std::string& report : reports) {
    INGLE_ASSIGN(Shares offer, decode_shares(report));
    offers.merge(offer);
    append_fixed(checksums, fingerprint(report));
  }
  shares = share_out(offers, shares);
  edition = {edition.version + 1, basis_of(checksums)};
  INGLE_TRY(connection.run("UPDATE scrape_plan SET version = ?1, basis = ?2, content = ?3 WHERE version = ?1 - 1",
                           {edition.version, edition.basis, encode_shares(shares)}));
  return connection.changed_rows() == 1;
}

// Rows are locked in order, so that two nodes cannot wait for each other.
Result<TargetKeys> TargetClaims::claim(sql::Connection& connection, const TargetKeys& keys) {
  TargetKeys claimed;
  const auto add = [&](const sql::Row& row) {
    claimed.push_back(static_cast<TargetKey>(row.integer(0)));
    return Status();
  };
  INGLE_TRY(connection.run(
      "INSERT INTO scrape_claims (target, node, serial) SELECT wanted, ?1, ?2 FROM unnest(integer_list(?3)) AS wanted "
      "WHERE NOT EXISTS (SELECT FROM scrape_claims WHERE target = wanted AND node <> ?1) ORDER BY wanted "
      "ON CONFLICT (target) DO UPDATE SET serial = greatest(scrape_claims.serial, ?2) WHERE scrape_claims.node = ?1 "
      "RETURNING target",
      {node_, ++serial_, as_list(keys)}, add));
  std::sort(claimed.begin(), claimed.end());
  return claimed;
}

Status TargetClaims::release_all_but(sql::Connection& connection, const TargetKeys& kept) {
  return connection.run(
      "DELETE FROM scrape_claims WHERE node = ? AND serial < ? AND target NOT IN (SELECT unnest(integer_list(?)))",
      {node_, ++serial_, as_list(kept)});
}

}  // namespace ingle::cluster

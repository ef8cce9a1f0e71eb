#include "store/sqlite/transaction.h"

namespace ingle::sqlite {
namespace {

template <class Id>
int64_t number(Id id) {
  return static_cast<int64_t>(id);
}

std::string text(const Row& row, int column) { return std::string(row.bytes(column)); }

uint64_t count(const Row& row, int column) { return static_cast<uint64_t>(row.integer(column)); }

TreeRow tree_row(const Row& row) {
  return {{TreeId{row.integer(0)}, TreeId{row.integer(1)}}, {text(row, 2), text(row, 3)}, row.integer(4)};
}

PackRow pack_row(const Row& row) {
  return {text(row, 0),   TreeId{row.integer(1)}, PinId{row.integer(2)}, row.integer(3),
          row.integer(4), count(row, 5),          count(row, 6)};
}

PinRow pin_row(const Row& row) {
  return {PinId{row.integer(0)}, text(row, 1), text(row, 2), text(row, 3), {row.integer(4), row.integer(5)},
          row.integer(6)};
}

HeadCount head_count(const Row& row) { return {TreeId{row.integer(0)}, count(row, 1), count(row, 2)}; }

class Transaction : public CatalogWriter {
 public:
  explicit Transaction(Lent connection) : db_(std::move(connection)) {}

  Result<std::vector<TreeRow>> trees(const ServiceKey& service) override {
    constexpr const char* kOfService = R"(
        SELECT l.id, f.id, l.tenant, l.service, f.created_ns FROM trees l JOIN trees f ON f.id = l.function_tree
        WHERE l.tenant = ?1 AND l.service = ?2 ORDER BY l.id)";
    constexpr const char* kOfMany = R"(
        SELECT l.id, f.id, l.tenant, l.service, f.created_ns FROM trees l JOIN trees f ON f.id = l.function_tree
        WHERE ?1 IN (x'', l.tenant) AND ?2 IN (x'', l.service) ORDER BY l.id)";
    return list(service.tenant.empty() || service.name.empty() ? kOfMany : kOfService, {service.tenant, service.name},
                tree_row);
  }

  Status read_segments(TreeId tree, uint64_t first, const Visit<SegmentRow>& visit) override {
    return db_->run("SELECT first, last, content FROM segments WHERE tree = ? AND last >= ? ORDER BY last",
                    {number(tree), number(first)}, [&](const Row& row) {
                      return visit({count(row, 0), count(row, 1), row.bytes(2)});
                    });
  }

  Status scan_head(TreeId lines, TimeRange range, const Visit<HeadRow>& visit) override {
    constexpr const char* kScan = R"(
        SELECT id, series, start_ns, duration_ns, interval_ns, body_hash, requests, totals FROM head
        WHERE line_tree = ? AND start_ns >= ? AND start_ns < ? ORDER BY start_ns)";
    return db_->run(kScan, {number(lines), range.from, range.to}, [&](const Row& row) {
      const Timing timing{row.integer(2), row.integer(3), row.integer(4)};
      return visit({row.integer(0), row.bytes(1), {timing, count(row, 5), row.integer_or_null(6), row.bytes(7)}});
    });
  }

  Status read_head_vector(int64_t id, std::string& vector) override {
    vector.clear();
    return db_->run("SELECT vector FROM head WHERE id = ?", {id}, [&](const Row& row) {
      vector = row.bytes(0);
      return Status();
    });
  }

  Result<std::vector<HeadCount>> count_head(TimeRange range) override {
    return list("SELECT line_tree, count(*), sum(start_ns < ? OR start_ns >= ?) FROM head GROUP BY line_tree",
                {range.from, range.to}, head_count);
  }

  Result<std::vector<PackRow>> packs(TreeId lines, std::optional<PinId> pin, TimeRange range) override {
    constexpr const char* kFind = R"(
        SELECT * FROM packs WHERE line_tree = ? AND pin = coalesce(?, pin) AND last_start_ns >= ? AND first_start_ns < ?
        ORDER BY first_start_ns)";
    return list(kFind, {number(lines), pin ? Parameter(number(*pin)) : std::nullopt, range.from, range.to}, pack_row);
  }

  Result<std::vector<PackRow>> all_packs() override {
    return list("SELECT * FROM packs ORDER BY first_start_ns", {}, pack_row);
  }

  Result<std::vector<PinRow>> pins(std::string_view tenant) override {
    return list("SELECT * FROM pins WHERE tenant = ? ORDER BY name", {tenant}, pin_row);
  }

  Status scan_archive(const ServiceKey& service, TimeRange range, const Visit<ArchiveRow>& visit) override {
    constexpr const char* kScan = R"(
        SELECT * FROM archive WHERE ?1 IN (x'', tenant) AND ?2 IN (x'', service) AND day_ns >= ?3 AND day_ns < ?4
        ORDER BY day_ns)";
    return db_->run(kScan, {service.tenant, service.name, range.from, range.to}, [&](const Row& row) {
      return visit({{text(row, 0), text(row, 1)}, row.integer(2), row.bytes(3)});
    });
  }

  Result<Nanos> horizon() override {
    INGLE_ASSIGN(const auto value, db_->integer("SELECT value FROM marks WHERE name = 'horizon'"));
    return value.value_or(0);
  }

  Result<std::vector<TreeRow>> lock_trees(const ServiceKey& service) override { return trees(service); }

  Result<TreeRow> add_trees(const ServiceKey& service, std::optional<TreeId> functions, Nanos now) override {
    constexpr const char* kAdd = "INSERT INTO trees VALUES (NULL, ?, ?, ?, ?) RETURNING id";
    if (!functions) {
      INGLE_ASSIGN(const auto id, db_->integer(kAdd, {service.tenant, service.name, std::nullopt, now}));
      functions = TreeId{*id};
    }
    INGLE_TRY(db_->integer(kAdd, {service.tenant, service.name, number(*functions), now}));
    INGLE_ASSIGN(const std::vector<TreeRow> all, trees(service));
    return all.back();
  }

  Status write_segment(TreeId tree, const SegmentRow& segment) override {
    if (segment.first != segment.last) {
      INGLE_TRY(db_->run("DELETE FROM segments WHERE tree = ? AND last >= ?", {number(tree), number(segment.first)}));
    }
    return db_->run("INSERT INTO segments VALUES (?, ?, ?, ?)",
                    {number(tree), number(segment.first), number(segment.last), segment.content});
  }

  Status remove_unused_trees() override {
    return db_->script(R"(
        CREATE TEMP TABLE unused AS SELECT id FROM trees WHERE function_tree IS NOT NULL
          AND NOT EXISTS (SELECT 1 FROM head WHERE line_tree = trees.id)
          AND NOT EXISTS (SELECT 1 FROM packs WHERE line_tree = trees.id);
        DELETE FROM trees WHERE id IN unused;
        INSERT INTO unused SELECT id FROM trees WHERE function_tree IS NULL
          AND id NOT IN (SELECT function_tree FROM trees WHERE function_tree IS NOT NULL);
        DELETE FROM trees WHERE id IN unused;
        DELETE FROM segments WHERE tree IN unused;
        DROP TABLE unused;)");
  }

  Result<bool> head_has(TreeId lines, const HeadRow& row) override {
    constexpr const char* kFind =
        "SELECT 1 FROM head WHERE line_tree = ? AND start_ns = ? AND body_hash = ? AND series = ?";
    INGLE_ASSIGN(const auto found, db_->integer(kFind, {number(lines), row.profile.timing.start,
                                                        number(row.profile.body_hash), row.series}));
    return found.has_value();
  }

  Status add_to_head(TreeId lines, const HeadRow& row) override {
    const ProfileRow& profile = row.profile;
    const Parameter requests = profile.requests ? Parameter(*profile.requests) : std::nullopt;
    return db_->run("INSERT INTO head VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                    {number(lines), profile.timing.start, number(profile.body_hash), profile.timing.duration,
                     profile.timing.interval, requests, row.series, profile.totals, profile.vector});
  }

  Status remove_from_head(int64_t id) override { return remove_one("DELETE FROM head WHERE id = ?", id); }

  Status add_pack(const PackRow& pack) override {
    return db_->run("INSERT INTO packs VALUES (?, ?, ?, ?, ?, ?, ?)",
                    {pack.name, number(pack.lines), number(pack.pin), pack.first_start, pack.last_start,
                     number(pack.profiles), number(pack.bytes)});
  }

  Status remove_pack(std::string_view name) override { return remove_one("DELETE FROM packs WHERE name = ?", name); }

  Result<PinId> add_pin(const PinRow& pin) override {
    INGLE_ASSIGN(const auto id,
                 db_->integer("INSERT INTO pins VALUES (NULL, ?, ?, ?, ?, ?, ?) RETURNING id",
                              {pin.tenant, pin.name, pin.selector, pin.range.from, pin.range.to, pin.created}));
    return PinId{*id};
  }

  Status remove_pin(PinId pin) override {
    INGLE_TRY(remove_one("DELETE FROM pins WHERE id = ?", number(pin)));
    return db_->run("DELETE FROM packs WHERE pin = ?", {number(pin)});
  }

  Status add_to_archive(const ArchiveRow& row) override {
    return db_->run("INSERT INTO archive VALUES (?, ?, ?, ?)",
                    {row.service.tenant, row.service.name, row.day, row.content});
  }

  Status remove_archive_before(Nanos day) override { return db_->run("DELETE FROM archive WHERE day_ns < ?", {day}); }

  Status raise_horizon(Nanos time) override {
    return db_->run("INSERT INTO marks VALUES ('horizon', ?1) ON CONFLICT DO UPDATE SET value = max(value, ?1)",
                    {time});
  }

  Status commit() override { return db_->run("COMMIT", {}); }

 private:
  template <class T>
  Result<std::vector<T>> list(const char* sql, Parameters parameters, T (*read)(const Row&)) {
    std::vector<T> rows;
    INGLE_TRY(db_->run(sql, parameters, [&](const Row& row) {
      rows.push_back(read(row));
      return Status();
    }));
    return rows;
  }

  Status remove_one(const char* sql, Parameter key) {
    INGLE_TRY(db_->run(sql, {key}));
    if (db_->changed_rows() != 1)
      return fail(Fault::kUnavailable, "another writer has changed " + db_->place() + " meanwhile");
    return {};
  }

  Lent db_;
};

}  // namespace

std::unique_ptr<CatalogWriter> transaction_on(Lent connection) {
  return std::make_unique<Transaction>(std::move(connection));
}

}  // namespace ingle::sqlite

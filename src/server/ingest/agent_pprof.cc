#include "server/ingest/agent_pprof.h"

#include <algorithm>

#include "base/hash.h"
#include "base/protobuf.h"
#include "formats/formats.h"
#include "formats/pprof_lazy.h"
#include "profile/profile_builder.h"

namespace ingle {
namespace {

constexpr uint32_t kLocationField = 4;
constexpr uint32_t kFunctionField = 5;

uint64_t id_of(ProtoReader record) {
  while (record.next()) {
    if (record.field() == 1) return record.number();
  }
  return 0;
}

// Old .NET agents leave out the ids of functions, and mean those of the locations in the same order.
// Nothing if the file is not of that kind.
std::optional<std::string> with_function_ids(std::string_view file) {
  ProtoDamage damage(file);
  std::vector<uint64_t> location_ids;
  std::vector<std::string_view> functions;
  std::string rest;
  ProtoReader field(file, damage);
  for (bool more = field.next(); more;) {
    const char* start = field.field_start();
    const bool is_function = field.field() == kFunctionField;
    if (field.field() == kLocationField) location_ids.push_back(id_of(field.message()));
    if (is_function && id_of({functions.emplace_back(field.bytes()), damage}) != 0) return {};
    more = field.next();
    if (!is_function) rest.append(start, more ? field.field_start() : file.data() + file.size());
  }
  if (damage.found() || functions.empty() || functions.size() != location_ids.size()) return {};

  ProtoWriter mended;
  for (size_t i = 0; i < functions.size(); ++i) {
    ProtoWriter id;
    id.number(1, location_ids[i]);
    mended.bytes(kFunctionField, std::string(functions[i]) + id.take());
  }
  return rest + mended.take();
}

template <class Change>
void change_values(Column& column, Change change) {
  std::visit([&](auto& values) { std::transform(values.begin(), values.end(), values.begin(), change); },
             column.values);
}

}  // namespace

Status read_agent_pprof(const std::shared_ptr<Input>& sent, std::string_view content, Delivery& delivery,
                        Upload& upload) {
  // The hash is of the expanded bytes, since gzip may stamp the time of each try.
  upload.body_hash = fingerprint(content);
  Result<LazyProfile> read = in_context("as pprof", read_pprof_lazily(sent, delivery.limits()));
  if (!read && read.error().fault == Fault::kBadInput) {
    const std::optional<std::string> mended = with_function_ids(content);
    if (!mended) return Failure(read.error());
    read = in_context("as pprof", read_pprof_lazily(*mended, delivery.limits()));
    if (read) delivery.repair("no_function_ids", "the functions have no ids, so they take those of the locations");
  }
  if (!read) return Failure(read.error());
  upload.profile = std::move(read->profile);
  upload.stacks = std::move(read->stacks);
  return {};
}

Result<Profile> read_pprof_growth(std::string_view earlier, std::string_view later,
                                  const std::set<std::string>& cumulative, const Limits& limits) {
  INGLE_ASSIGN(Profile before, in_context("prev_profile", read_profile(earlier, limits)));
  INGLE_ASSIGN(const Profile now, read_profile(later, limits));
  std::erase_if(before.columns, [&](const Column& column) { return !cumulative.contains(column.type.name); });
  for (Column& column : before.columns) change_values(column, [](auto value) { return -value; });
  ProfileBuilder sum;
  INGLE_TRY(sum.add(now));
  INGLE_TRY(sum.add(before));
  Profile growth = std::move(sum).finish();
  // Go's values are estimates, which can shrink.
  for (Column& column : growth.columns) {
    column.profiles = 1;
    if (cumulative.contains(column.type.name)) change_values(column, [](auto value) { return value < 0 ? 0 : value; });
  }
  growth.metadata = now.metadata;
  return growth;
}

}  // namespace ingle

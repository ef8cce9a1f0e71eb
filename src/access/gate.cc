#include "access/gate.h"

#include "access/tokens.h"
#include "base/log.h"

namespace ingle {

Result<std::unique_ptr<Gate>> Gate::open(std::unique_ptr<TokenTable> table, bool anonymous_read, Reach reach) {
  std::unique_ptr<Gate> gate(new Gate(std::move(table), anonymous_read, std::move(reach)));
  INGLE_TRY(gate->read_table());
  return gate;
}

// No request waits for a table that is known to be out of reach.
bool Gate::is_current() const {
  if (steady_now() < lease_end_) return true;
  const Status reached = reach_ ? reach_() : Status();
  if (!reached) set_doubt(reached);
  return !reached;
}

void Gate::catch_up() {
  if (is_current()) return;
  const std::lock_guard lock(reading_);
  if (is_current()) return;
  const Nanos started = steady_now();
  const Status status = read_table();
  if (reach_) set_doubt(status);
  if (!status && !is_failing_ && !reach_)
    log_warning("the tokens stay as they were last read: " + status.error().message);
  is_failing_ = !status;
  // A failure may have taken long, and those who waited behind it should not each wait as long again.
  lease_end_ = (status ? started : steady_now()) + kTokenLease;
}

std::optional<Error> Gate::doubt() const {
  if (!reach_) return {};
  const std::lock_guard lock(mutex_);
  return doubt_;
}

void Gate::set_doubt(const Status& status) const {
  const std::lock_guard lock(mutex_);
  doubt_ = status ? std::nullopt : std::optional(Error{Fault::kUnavailable, status.error().message});
}

bool Gate::has_live_tokens() const {
  const std::lock_guard lock(mutex_);
  return !holders_.empty();
}

std::optional<Caller> Gate::holder_of(std::string_view secret) const {
  const std::string hash = hash_of_secret(secret);
  const std::lock_guard lock(mutex_);
  const auto found = holders_.find(hash);
  if (found == holders_.end()) return {};
  return found->second;
}

// The version is read first: a change between the two reads is then seen again, and never missed.
Status Gate::read_table() {
  INGLE_ASSIGN(const int64_t version, table_->version());
  if (version == version_) return {};
  INGLE_ASSIGN(const std::vector<Token> tokens, table_->list());
  std::map<std::string, Caller> holders;
  for (const Token& token : tokens) {
    if (token.revoked) continue;
    Caller& holder = holders[token.hash] = {.scope = token.scope, .token_name = token.name};
    holder.is_bound = !token.tenant.empty();
    if (holder.is_bound) holder.tenant = token.tenant;
  }
  const std::lock_guard lock(mutex_);
  holders_.swap(holders);
  version_ = version;
  return {};
}

}  // namespace ingle

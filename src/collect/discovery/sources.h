// The kinds of source. Each has a file of its own.
#pragma once

#include "collect/discovery/findings.h"
#include "collect/discovery/source_config.h"
#include "collect/discovery/waiter.h"

namespace ingle {

// Keeps the findings up to date until the waiter is stopped. A failure is reported, and leaves the last good findings
// in place. After a reload they start with what was inherited.
void follow(const FileSourceConfig& config, Findings& findings, Waiter& waiter);
void follow(const HttpSourceConfig& config, Findings& findings, Waiter& waiter);
void follow(const KubernetesSourceConfig& config, Findings& findings, Waiter& waiter);

// Whether the source could have made the finding with this key, and so should inherit it.
bool covers(const FileSourceConfig& config, const std::string& key);
bool covers(const HttpSourceConfig& config, const std::string& key);
bool covers(const KubernetesSourceConfig& config, const std::string& key);

}  // namespace ingle

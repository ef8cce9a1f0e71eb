#include "cli/label_flags.h"

#include "base/text.h"

namespace ingle {

Result<Labels> labels_of(const std::vector<std::string>& pairs, const std::string& service, const Limits& limits) {
  Labels labels;
  for (const std::string_view text : pairs) {
    const size_t equals = text.find('=');
    if (equals == std::string_view::npos)
      return fail(Fault::kUsage, "--label takes NAME=VALUE, not " + in_quotes(text));
    if (equals + 1 < text.size()) labels[std::string(text.substr(0, equals))] = text.substr(equals + 1);
  }
  labels[std::string(kServiceLabel)] = service;
  INGLE_TRY(check_labels(labels, limits));
  return labels;
}

}  // namespace ingle

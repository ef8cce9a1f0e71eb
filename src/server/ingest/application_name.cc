#include "server/ingest/application_name.h"

#include <algorithm>

#include "base/text.h"

namespace ingle {
namespace {

// Takes a type such as ".cpu" off the end of `app`. Any other dot is part of the name.
const CountType* take_count_type(std::string_view& app) {
  const size_t dot = app.rfind('.');
  if (dot == std::string_view::npos) return *count_type_named("cpu");
  const Result<const CountType*> named = count_type_named(app.substr(dot + 1));
  if (named) app = app.substr(0, dot);
  return named ? *named : *count_type_named("cpu");
}

// Agents paste values in as they are, so a piece with no = is the rest of a value that holds a comma.
void read_labels(std::string_view text, ApplicationName& out) {
  std::string* last_value = nullptr;
  for (const std::string_view pair : split(text, ',')) {
    if (trim(pair).empty()) continue;
    const size_t equals = pair.find('=');
    if (equals != std::string_view::npos) {
      last_value = &out.series.labels[std::string(trim(pair.substr(0, equals)))];
      *last_value = trim(pair.substr(equals + 1));
    } else if (last_value != nullptr) {
      *last_value = trim(*last_value + "," + std::string(pair));
    } else {
      out.faults.push_back("the label " + in_quotes(pair) + " has no =, and is left out");
    }
  }
}

}  // namespace

ApplicationName parse_application_name(std::string_view text) {
  ApplicationName out;
  text = trim(text);
  const size_t brace = std::min(text.find('{'), text.size());
  std::string_view labels = text.substr(std::min(brace + 1, text.size()));
  if (labels.ends_with('}')) {
    labels.remove_suffix(1);
  } else if (brace < text.size()) {
    out.faults.push_back("the name " + in_quotes(text) + " does not end in }; write it as shop{node=n1,version=v2}");
  }
  read_labels(labels, out);
  std::erase_if(out.series.labels, [](const auto& label) { return label.second.empty(); });
  out.series.name = label_value(out.series.labels, "__name__");
  std::string_view app = trim(text.substr(0, brace));
  out.count_type = take_count_type(app);
  if (!app.empty()) out.series.labels.emplace(kServiceLabel, app);
  return out;
}

}  // namespace ingle

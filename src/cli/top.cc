#include "base/files.h"
#include "cli/reading.h"
#include "cli/terminal.h"
#include "report/json.h"
#include "report/text.h"

namespace ingle {

Status run_top(const TopOptions& options) {
  INGLE_ASSIGN(const Profile profile, read_sources(options.read));
  INGLE_ASSIGN(const Column* column, choose_column(profile, options.type));
  const Summary summary = summarize(profile, *column);
  const Top top = top_functions(profile, *column, options.limit);
  return write_file("-", options.format == "json"
                             ? top_json(summary, type_totals(profile), top)
                             : top_text(summary, type_totals(profile), top, output_takes_colour()));
}

}  // namespace ingle

#include "base/files.h"
#include "cli/commands.h"
#include "cli/reading.h"
#include "cli/terminal.h"
#include "report/json.h"
#include "report/text.h"

namespace ingle {
namespace {

struct TopOptions {
  ViewOptions view;
  std::string format = "table";
  uint64_t limit = 30;
};

void describe(Flags& flags, TopOptions& options) {
  add_view_flags(flags, options.view);
  flags.push_back({"--limit", "N", "How many rows; 0 is all", &options.limit});
  flags.push_back({"--format", "", "For people or for programs", &options.format, {"table", "json"}});
}

Status run(const TopOptions& options) {
  INGLE_ASSIGN(const View view, read_view(options.view));
  const Top top = top_functions(view.profile, view.column(), options.limit);
  return write_file("-", options.format == "json" ? top_json(view.summary, view.types, top)
                                                  : top_text(view.summary, view.types, top, output_takes_colour()));
}

}  // namespace

Command top_command() {
  return make_command("top", "Show the hottest functions", {"ingle top cpu.pb.gz"}, describe, run);
}

}  // namespace ingle

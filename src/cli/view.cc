#include "cli/browser.h"
#include "cli/commands.h"
#include "cli/daemon.h"
#include "cli/signals.h"
#include "cli/source_code.h"
#include "cli/title.h"
#include "server/viewer.h"

namespace ingle {
namespace {

struct ViewerOptions {
  ViewOptions view;
  SourceSearch search;
  std::string listen = "127.0.0.1:0";
  bool no_open = false;
};

void describe(Flags& flags, ViewerOptions& options) {
  add_view_flags(flags, options.view);
  add_source_code_flags(flags, options.search, "Look for source here first");
  flags.push_back({"--listen", "HOST:PORT", "Where to serve; port 0 is any free one", &options.listen});
  flags.push_back({"--no-open", "", "Print the address, and start no browser", &options.no_open});
}

Status run(const ViewerOptions& options) {
  INGLE_ASSIGN(const Limits limits, limits_of(options.view.read));
  INGLE_ASSIGN(SourceFinder finder, SourceFinder::open(options.search));
  INGLE_ASSIGN(Listener listener, listen_on(options.listen));
  const std::string url = listener.url;
  INGLE_ASSIGN(View view, read_view(options.view, {Detail::kAddresses, std::nullopt, true}));
  ExportOptions about = export_options_of(options.view, view);
  Viewer viewer(std::move(view.profile), view.column_index, std::move(about), std::move(finder),
                {view.binaries, view.summary.coverage.has_value()});

  prepare_process();  // Until here Ctrl-C ends the process at once.
  INGLE_TRY(viewer.serve(std::move(listener), limits));
  announce("Ingle", url);
  if (!options.no_open) open_in_browser(url);
  await_signal();
  return {};
}

}  // namespace

Command view_command() {
  return make_command("view", "Open the web page on profiles, with nothing stored",
                      {"ingle view cpu.pb.gz", "ingle view http://localhost:6060/debug/pprof/heap --type alloc_space",
                       "ingle view production.pb.gz --source-dir ~/src/shop --revision v1.4.0"},
                      describe, run);
}

}  // namespace ingle

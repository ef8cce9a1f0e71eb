#include "report/export_html.h"

#include "report/viewer_json.h"
#include "report/web_files.h"

namespace ingle {

std::string export_html(const Profile& profile, const Column& shown, const ExportOptions& options) {
  constexpr std::string_view kMark = "<!-- @profile -->";
  const std::string_view page = web_file("export.html");
  const size_t mark = page.rfind(kMark);
  return std::string(page.substr(0, mark))
      .append(R"(<script id="profile" type="application/json">)")
      .append(for_script_element(viewer_json(profile, shown, options)))
      .append("</script>")
      .append(page.substr(mark + kMark.size()));
}

}  // namespace ingle

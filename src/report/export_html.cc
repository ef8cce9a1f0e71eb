#include "report/export_html.h"

#include "report/viewer_json.h"
#include "report/web_files.h"

namespace ingle {

std::string page_with_data(std::string_view id, std::string_view json) {
  constexpr std::string_view kMark = "<!-- @profile -->";
  const std::string_view page = web_file("export.html");
  const size_t mark = page.rfind(kMark);
  return std::string(page.substr(0, mark))
      .append("<script id=\"")
      .append(id)
      .append(R"(" type="application/json">)")
      .append(for_script_element(json))
      .append("</script>")
      .append(page.substr(mark + kMark.size()));
}

std::string export_html(const Profile& profile, const Column& shown, const ExportOptions& options) {
  return page_with_data("profile", viewer_json(profile, shown, options));
}

}  // namespace ingle

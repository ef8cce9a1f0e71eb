include(${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
include(${PROJECT_SOURCE_DIR}/cmake/web.cmake)

ingle_folder(report USES assembly formats)
ingle_build_page(page_files)
ingle_embed(ingle_report report/web_files.h web_file ${page_files})

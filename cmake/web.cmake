# ingle_build_page(FILES_VARIABLE)
#
# Bundles web/ and names the resulting files. It works on a copy in the build folder, with the two packages that
# bundling needs, so it neither waits for the linters and browser drivers nor touches web/node_modules.
function(ingle_build_page files_variable)
  find_program(NODE node REQUIRED)
  find_program(NPM npm REQUIRED)
  set(web ${PROJECT_SOURCE_DIR}/web)
  set(copy ${CMAKE_CURRENT_BINARY_DIR}/web)
  file(MAKE_DIRECTORY ${copy})

  set(manifests ${web}/package.json ${web}/package-lock.json ${web}/.npmrc)
  add_custom_command(
    OUTPUT ${copy}/installed
    COMMAND ${CMAKE_COMMAND} -E copy ${manifests} .
    COMMAND ${NPM} ci --omit=dev --prefer-offline --no-audit --no-fund --loglevel=error
    COMMAND ${CMAKE_COMMAND} -E touch installed
    DEPENDS ${manifests}
    WORKING_DIRECTORY ${copy}
    COMMENT "Installing the page's packages"
    VERBATIM)

  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${web}/src/* ${web}/static/*)
  set(files index.html app.js chunk.js benchmarks.js app.css favicon.svg export.html svg.js svg.css)
  list(TRANSFORM files PREPEND ${copy}/dist/)
  add_custom_command(
    OUTPUT ${files}
    COMMAND ${CMAKE_COMMAND} -E rm -rf src static dist
    COMMAND ${CMAKE_COMMAND} -E copy_directory ${web}/src src
    COMMAND ${CMAKE_COMMAND} -E copy_directory ${web}/static static
    COMMAND ${CMAKE_COMMAND} -E copy ${web}/build.mjs ${web}/tsconfig.json .
    COMMAND ${NODE} build.mjs dist
    DEPENDS ${copy}/installed ${sources} ${web}/build.mjs ${web}/tsconfig.json
    WORKING_DIRECTORY ${copy}
    COMMENT "Bundling the page"
    VERBATIM)
  set(${files_variable} ${files} PARENT_SCOPE)
endfunction()

# Every library comes from the system. `./dev` names the Debian package of each.
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(GTest) # Without it, only the tests are missing.

foreach(library fmt gnutls libcurl libdeflate libisal liblz4 libmd libmicrohttpd libpq libxxhash libzstd re2 sqlite3 yaml-cpp)
  pkg_check_modules(${library} REQUIRED QUIET IMPORTED_TARGET ${library})
endforeach()
# Some releases of RE2 ask for -std=c++11 here, which would override ours.
set_property(TARGET PkgConfig::re2 PROPERTY INTERFACE_COMPILE_OPTIONS "")
pkg_check_modules(libdw REQUIRED QUIET IMPORTED_TARGET libdw)
pkg_check_modules(libelf REQUIRED QUIET IMPORTED_TARGET libelf)
find_package(BZip2 REQUIRED)
find_package(simdjson REQUIRED)
find_library(libiberty iberty REQUIRED)

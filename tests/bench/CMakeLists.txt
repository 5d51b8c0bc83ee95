# Builds what run.py needs. None of it is part of the default build.
add_custom_target(bench)
add_dependencies(bench gpolc)

function(gpol_contestant name source)
  add_executable(bench_${name} EXCLUDE_FROM_ALL peers/${source})
  target_link_libraries(bench_${name} PRIVATE ${ARGN})
  add_dependencies(bench bench_${name})
endfunction()

gpol_contestant(gpol gpol_host.cpp gpol)
gpol_contestant(by_hand by_hand.cpp)

find_package(simdjson REQUIRED)
gpol_contestant(simdjson simdjson_alone.cpp simdjson::simdjson)

pkg_check_modules(lua QUIET IMPORTED_TARGET lua5.1)
if(lua_FOUND)
  gpol_contestant(lua slurm_style_host.cpp PkgConfig::lua)
endif()

pkg_check_modules(luajit QUIET IMPORTED_TARGET luajit)
if(luajit_FOUND)
  gpol_contestant(luajit ffi_host.cpp PkgConfig::luajit)
  gpol_contestant(luajit_slurm_style slurm_style_host.cpp PkgConfig::luajit)
endif()

find_library(SLURM_LIBRARY slurm)
if(TARGET job_submit_gpol AND SLURM_LIBRARY)
  add_executable(soak_client EXCLUDE_FROM_ALL soak_client.c)
  target_include_directories(soak_client SYSTEM PRIVATE ${SLURM_INCLUDE_DIR})
  target_link_libraries(soak_client PRIVATE ${SLURM_LIBRARY})
  add_dependencies(bench soak_client job_submit_gpol)
endif()

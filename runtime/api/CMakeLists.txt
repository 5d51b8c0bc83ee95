# Only the plugins' C files need Slurm's headers; the rest of them is in the library.
gpol_sources(sources *.cpp ../hosts/slurm/*.cpp)
add_library(gpol SHARED ${sources})
add_library(gpol::gpol ALIAS gpol)
target_include_directories(gpol PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/runtime/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_definitions(gpol PRIVATE GPOL_VERSION="${PROJECT_VERSION}")
target_link_libraries(gpol PRIVATE gpol_runtime Threads::Threads)
target_link_options(gpol PRIVATE -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(gpol PROPERTIES VERSION 1.${PROJECT_VERSION} SOVERSION 1)

# gold and mold do not know the script's INSERT. On unoptimised code it would take minutes.
include(CheckLinkerFlag)
set(job_path ${PROJECT_SOURCE_DIR}/runtime/hosts/slurm/job_path.ld)
check_linker_flag(CXX LINKER:-T,${job_path} GPOL_LINKER_ORDERS_CODE)
target_link_options(gpol PRIVATE
  $<$<AND:$<BOOL:${GPOL_LINKER_ORDERS_CODE}>,$<NOT:$<CONFIG:Debug>>>:LINKER:-T,${job_path}>)
set_target_properties(gpol PROPERTIES LINK_DEPENDS ${job_path})

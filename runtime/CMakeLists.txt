find_package(simdjson REQUIRED)

gpol_sources(sources request/*.cpp readers/*.cpp engine/*.cpp)
add_library(gpol_runtime STATIC ${sources})
target_include_directories(gpol_runtime PUBLIC .)
target_link_libraries(gpol_runtime PUBLIC gpol_compiler gpol_jit PRIVATE simdjson::simdjson)

add_subdirectory(api)
add_subdirectory(hosts)

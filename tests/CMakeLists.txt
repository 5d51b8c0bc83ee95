find_package(Catch2 REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

# Tests take longer to optimise than to run.
add_library(gpol_test_main STATIC support/main.cpp)
target_include_directories(gpol_test_main PUBLIC .)
target_compile_options(gpol_test_main PUBLIC -O0)
target_link_libraries(gpol_test_main PUBLIC Catch2::Catch2)

# Builds the .cpp files of the current folder into test_NAME, which runs in the project's root.
function(gpol_catch_test name)
  gpol_sources(sources *.cpp)
  add_executable(test_${name} ${sources})
  target_link_libraries(test_${name} PRIVATE gpol_test_main ${ARGN})
  add_test(NAME ${name}
    COMMAND ${PROJECT_SOURCE_DIR}/tests/skips/run-catch $<TARGET_FILE:test_${name}>
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES LABELS catch)
endfunction()

# Runs the current folder with pytest. conftest.py finds what was built through GPOL_BUILD.
function(gpol_pytest name)
  add_test(NAME ${name}
    COMMAND ${Python3_EXECUTABLE} -m pytest -q -rs -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT GPOL_BUILD=${PROJECT_BINARY_DIR})
  # The longest start first, so that none is left to run alone at the end.
  if(name MATCHES "^(analysis|cli|install|limits|slurm)$")
    set_tests_properties(${name} PROPERTIES COST 1000)
  endif()
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt unit/*/CMakeLists.txt)
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()

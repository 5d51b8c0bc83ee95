add_executable(skipping_sample sample.cpp)
target_link_libraries(skipping_sample PRIVATE gpol_test_main)
gpol_pytest(skips)

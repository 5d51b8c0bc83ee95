foreach(plugin job_submit_gpol job_submit_gpol_after spank_gpol)
  add_library(${plugin} MODULE ${plugin}.c)
  target_include_directories(${plugin} SYSTEM PRIVATE ${SLURM_INCLUDE_DIR})
  target_link_libraries(${plugin} PRIVATE gpol::gpol)
  # The second path still holds when the plugin is copied into Slurm's own folder.
  set_target_properties(${plugin} PROPERTIES
    PREFIX "" UNITY_BUILD OFF
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/slurm
    INSTALL_RPATH "$ORIGIN/..;${CMAKE_INSTALL_FULL_LIBDIR}")
  install(TARGETS ${plugin} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/slurm)
endforeach()
add_dependencies(job_submit_gpol job_submit_gpol_after)

# Behaves as Slicer's macro does. Each file is copied to the same relative path under the build tree's
# folder of scripted modules; so a path that starts with ../ lands outside it. That folder is then installed whole.
function(slicerMacroBuildScriptedModule)
  cmake_parse_arguments(ARG "WITH_GENERIC_TESTS;WITH_SUBDIR" "NAME" "SCRIPTS;RESOURCES" ${ARGN})
  if(ARG_UNPARSED_ARGUMENTS OR NOT ARG_NAME OR NOT ARG_SCRIPTS)
    message(FATAL_ERROR "slicerMacroBuildScriptedModule needs NAME and SCRIPTS, and takes no unknown keyword")
  endif()

  set(destination "${CMAKE_BINARY_DIR}/${Slicer_QTSCRIPTEDMODULES_LIB_DIR}/")
  if(ARG_WITH_SUBDIR)
    cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME folder)
    string(APPEND destination "${folder}")
  endif()

  foreach(file IN LISTS ARG_SCRIPTS ARG_RESOURCES)
    cmake_path(APPEND destination "${file}" OUTPUT_VARIABLE copy)
    configure_file("${CMAKE_CURRENT_SOURCE_DIR}/${file}" "${copy}" COPYONLY)
  endforeach()
  install(DIRECTORY "${destination}" DESTINATION "${Slicer_INSTALL_QTSCRIPTEDMODULES_LIB_DIR}")
endfunction()

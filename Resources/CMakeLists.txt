# slicerMacroBuildScriptedModule refuses a folder with no script. The module's own call installs all that is put here.
file(GLOB resources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" Icons/* SampleData/* UI/*)
foreach(resource IN LISTS resources)
  configure_file("${resource}" "${CMAKE_BINARY_DIR}/${Slicer_QTSCRIPTEDMODULES_LIB_DIR}/Resources/${resource}" COPYONLY)
endforeach()

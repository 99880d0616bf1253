file(GLOB_RECURSE scripts CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.py)
file(GLOB_RECURSE resources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *)
list(FILTER resources EXCLUDE REGEX "\\.py$|__pycache__|CMakeLists\\.txt|(^|/)\\.")

slicerMacroBuildScriptedModule(NAME EntropyRadiomicsLib SCRIPTS ${scripts} RESOURCES ${resources} WITH_SUBDIR)

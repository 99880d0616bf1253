file(GLOB_RECURSE scripts CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.py)

slicerMacroBuildScriptedModule(NAME EntropyRadiomics SCRIPTS ${scripts} WITH_GENERIC_TESTS)

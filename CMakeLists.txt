cmake_minimum_required(VERSION 3.20...3.28 FATAL_ERROR)

project(EntropyRadiomics)

# The repository's public address is not known yet. The Extension Index reads these lines as text, so they
# cannot share a variable. See docs/development.md.
set(EXTENSION_HOMEPAGE "https://example.invalid/SlicerEntropyRadiomics")
set(EXTENSION_ICONURL "https://example.invalid/SlicerEntropyRadiomics/raw/main/Resources/Icons/EntropyRadiomics.png")
set(EXTENSION_SCREENSHOTURLS "https://example.invalid/SlicerEntropyRadiomics/raw/main/Resources/Screenshots/module.png")
set(EXTENSION_CONTRIBUTORS "The EntropyRadiomics contributors")
set(EXTENSION_DESCRIPTION "Measures radiomic features and multiscale entropy in segmented lesions, validates a classifier on a cohort, and scores new cases. For research use only.")
set(EXTENSION_DEPENDS "NA")

find_package(Slicer REQUIRED)
include(${Slicer_USE_FILE})

add_subdirectory(EntropyRadiomics)
add_subdirectory(EntropyRadiomicsLib)
add_subdirectory(Resources)

include(${Slicer_EXTENSION_GENERATE_CONFIG})
include(${Slicer_EXTENSION_CPACK})

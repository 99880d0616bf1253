"""From a region's intensities to their statistics and their grey levels."""

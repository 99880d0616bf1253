from .measuring import grey_levels as grey_levels
from .measuring import margin as margin
from .measuring import measure as measure
from .measuring import measure_shape as measure_shape

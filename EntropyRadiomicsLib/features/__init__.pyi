from .intensity.sample import Context as Context
from .measuring import grey_levels as grey_levels
from .measuring import margin as margin
from .measuring import measure as measure
from .measuring import measure_shape as measure_shape
from .measuring import reach as reach
from .measuring import reads_outline as reads_outline

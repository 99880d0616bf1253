"""What every settings section has in common."""

from pydantic import BaseModel, ConfigDict


class Settings(BaseModel):
    """Frozen and valid once built. An unknown key is an error."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

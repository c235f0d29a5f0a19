"""What every piece of a record has in common."""

from pydantic import BaseModel, ConfigDict


class Data(BaseModel):
    """Immutable, so that parallel branches can share it. Schemas are built on first use, for start-up time."""

    model_config = ConfigDict(frozen=True, defer_build=True, json_schema_serialization_defaults_required=True)

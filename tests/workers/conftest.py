from tests.support.postgres import postgres_server, postgres_url
from tests.support.temporal import temporal, temporal_server, workers

__all__ = ["postgres_server", "postgres_url", "temporal", "temporal_server", "workers"]

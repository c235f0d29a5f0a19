"""The store's formats, as Alembic revisions."""

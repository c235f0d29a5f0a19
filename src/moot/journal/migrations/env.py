"""Alembic runs this file, inside the transaction that `upgrade.py` holds."""

from alembic import context

from moot.journal.upgrade import VERSION_TABLE

context.configure(connection=context.config.attributes["connection"], version_table=VERSION_TABLE)
context.run_migrations()

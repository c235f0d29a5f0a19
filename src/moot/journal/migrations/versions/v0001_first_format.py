"""Runs, their entries, records and snapshots, and decisions."""

import sqlalchemy as sa
from alembic import op

from moot.journal.schema import Code, Payload

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "runs",
        sa.Column("run_id", Code, primary_key=True),
        sa.Column("status", sa.Text, nullable=False),
        sa.Column("question", sa.Text, nullable=False),
        sa.Column("created_at", Code, nullable=False),
        sa.Column("head", sa.Text, nullable=False),
        sa.Column("length", sa.Integer, nullable=False),
        sa.Column("cancel_requested", sa.Boolean, nullable=False),
        sa.Column("epoch", sa.Integer, nullable=False),
        sa.Column("lease_holder", sa.Text),
        sa.Column("lease_expires", sa.Double),
        sa.Index("runs_by_time", "created_at", "run_id"),
        sa.Index("runs_by_status", "status", "created_at", "run_id"),
    )
    op.create_table(
        "entries",
        sa.Column("run_id", Code, sa.ForeignKey("runs.run_id"), primary_key=True),
        sa.Column("seq", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("path", sa.Text, nullable=False),
        sa.Column("key", sa.Text, nullable=False),
        sa.Column("request", Payload, nullable=False),
        sa.Column("result", Payload, nullable=False),
        sa.Column("at", sa.Text, nullable=False),
        sa.Column("previous", sa.Text, nullable=False),
        sa.Column("hash", sa.Text, nullable=False),
    )
    op.create_table(
        "records",
        sa.Column("run_id", Code, sa.ForeignKey("runs.run_id"), primary_key=True),
        sa.Column("body", Payload, nullable=False),
    )
    op.create_table(
        "snapshots",
        sa.Column("digest", Code, primary_key=True),
        sa.Column("body", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "run_snapshots",
        sa.Column("run_id", Code, sa.ForeignKey("runs.run_id"), primary_key=True),
        sa.Column("digest", Code, sa.ForeignKey("snapshots.digest"), primary_key=True),
        sa.Index("run_snapshots_by_digest", "digest"),
    )
    op.create_table(
        "decisions",
        sa.Column("id", Code, primary_key=True),
        sa.Column("run_id", Code),
        sa.Column("created_at", Code, nullable=False),
        sa.Column("title", sa.Text, nullable=False),
        sa.Column("status", sa.Text, nullable=False),
        sa.Column("review_date", Code),
        sa.Column("search_text", sa.Text, nullable=False),
        sa.Column("body", Payload, nullable=False),
        sa.Index("decisions_by_run", "run_id"),
        sa.Index("decisions_by_time", "created_at"),
        sa.Index("decisions_by_review_date", "review_date"),
    )
    op.create_table(
        "decision_notes",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("decision_id", Code),
        sa.Column("at", Code, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("body", Payload, nullable=False),
        sa.Index("decision_notes_by_decision", "decision_id"),
        sa.Index("decision_notes_by_kind", "kind"),
        sqlite_autoincrement=True,
    )

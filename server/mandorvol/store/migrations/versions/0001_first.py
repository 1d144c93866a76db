"""The first schema."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    serial = sa.BigInteger().with_variant(sa.Integer, "sqlite")
    progress = sa.text("type IN ('task', 'status', 'answers')")
    op.create_table(
        "settings",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("value", sa.Text, nullable=False),
    )
    op.create_table(
        "study_versions",
        sa.Column("version", sa.Text, primary_key=True),
        sa.Column("first_seen_at", sa.BigInteger, nullable=False),
        sa.Column("files", sa.Text, nullable=False),
    )
    op.create_table(
        "participants",
        sa.Column("number", serial, primary_key=True),
        sa.Column("id", sa.Text, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("enrolled_at", sa.BigInteger, nullable=False),
        sa.Column("consented_at", sa.BigInteger, nullable=False),
        sa.Column("study_version", sa.Text, nullable=False),
        sa.Column("consent_version", sa.Text, nullable=False),
        sa.Column("skip_intro", sa.Boolean, nullable=False),
        sa.Column("revision", sa.BigInteger, nullable=False),
        sa.Column("last_seen_at", sa.BigInteger),
        sa.Column("completed_at", sa.BigInteger),
        sa.Column("deleted_searches", sa.Integer, nullable=False),
    )
    op.create_index("participants_id", "participants", ["id"], unique=True)
    op.create_table(
        "assignments",
        sa.Column("participant", sa.Text, primary_key=True),
        sa.Column("period", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("condition", sa.Text, nullable=False),
        sa.Column("levels", sa.Text, nullable=False),
        sa.Column("tasks", sa.Text, nullable=False),
        sa.Column("block", sa.Integer),
        sa.Column("definition", sa.Text, nullable=False),
    )
    op.create_table(
        "urns",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("block", sa.Integer, nullable=False),
        sa.Column("drawn", sa.Text, nullable=False),
    )
    op.create_table(
        "identities",
        sa.Column("participant", sa.Text, primary_key=True),
        sa.Column("key", sa.Text),
        sa.Column("contact", sa.Text),
        sa.Column("details", sa.Text, nullable=False),
    )
    op.create_table(
        "tickets",
        sa.Column("digest", sa.Text, primary_key=True),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("key", sa.Text),
        sa.Column("contact", sa.Text),
        sa.Column("details", sa.Text, nullable=False),
        sa.Column("condition", sa.Text),
        sa.Column("participant", sa.Text),
        sa.Column("resume", sa.Boolean, nullable=False),
        sa.Column("skip_intro", sa.Boolean, nullable=False),
        sa.Column("study_version", sa.Text, nullable=False),
        sa.Column("consent_version", sa.Text, nullable=False),
        sa.Column("issued_at", sa.BigInteger, nullable=False),
        sa.Column("used_at", sa.BigInteger),
    )
    op.create_table(
        "tokens",
        sa.Column("digest", sa.Text, primary_key=True),
        sa.Column("participant", sa.Text, nullable=False),
        sa.Column("purpose", sa.Text, nullable=False),
    )
    op.create_table(
        "events",
        sa.Column("id", serial, primary_key=True),
        sa.Column("participant", sa.Text, nullable=False),
        sa.Column("stream", sa.Text, nullable=False),
        sa.Column("seq", sa.BigInteger, nullable=False),
        sa.Column("type", sa.Text, nullable=False),
        sa.Column("at", sa.BigInteger, nullable=False),
        sa.Column("received_at", sa.BigInteger, nullable=False),
        sa.Column("clock_offset", sa.BigInteger, nullable=False),
        sa.Column("data", sa.Text, nullable=False),
        sa.Column("extra", sa.Text),
    )
    op.create_index("events_key", "events", ["participant", "stream", "seq"], unique=True)
    op.create_index(
        "events_progress",
        "events",
        ["participant"],
        sqlite_where=progress,
        postgresql_where=progress,
    )
    op.create_table(
        "rejected_events",
        sa.Column("digest", sa.Text, primary_key=True),
        sa.Column("participant", sa.Text, nullable=False),
        sa.Column("stream", sa.Text, nullable=False),
        sa.Column("seq", sa.BigInteger),
        sa.Column("reason", sa.Text, nullable=False),
        sa.Column("content", sa.Text, nullable=False),
        sa.Column("received_at", sa.BigInteger, nullable=False),
    )
    op.create_index("rejected_events_participant", "rejected_events", ["participant"])
    op.create_table(
        "uploads",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("participant", sa.Text, nullable=False),
        sa.Column("period", sa.Integer, nullable=False),
        sa.Column("task", sa.Text, nullable=False),
        sa.Column("filename", sa.Text, nullable=False),
        sa.Column("size", sa.BigInteger, nullable=False),
        sa.Column("received_at", sa.BigInteger, nullable=False),
        sa.Column("content", sa.LargeBinary, nullable=False),
    )
    op.create_index("uploads_participant", "uploads", ["participant"])
    op.create_table(
        "decisions",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("at", sa.BigInteger, nullable=False),
        sa.Column("action", sa.Text, nullable=False),
        sa.Column("participant", sa.Text),
        sa.Column("subject", sa.Text),
        sa.Column("details", sa.Text, nullable=False),
    )
    op.create_table(
        "attempts",
        sa.Column("id", serial, primary_key=True),
        sa.Column("scope", sa.Text, nullable=False),
        sa.Column("expires_at", sa.BigInteger, nullable=False),
    )
    op.create_table(
        "tombstones",
        sa.Column("digest", sa.Text, primary_key=True),
        sa.Column("what", sa.Text, nullable=False),
        sa.Column("kind", sa.Text),
        sa.Column("condition", sa.Text),
    )
    op.create_table(
        "backups",
        sa.Column("path", sa.Text, primary_key=True),
        sa.Column("made_at", sa.BigInteger, nullable=False),
    )

"""The tables, in types that SQLite and PostgreSQL share. A change here needs a migration."""

from datetime import UTC, datetime

import sqlalchemy as sa


class UtcTime(sa.TypeDecorator[datetime]):
    """SQLite forgets time zones, so both databases are given UTC without one."""

    impl = sa.DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


metadata = sa.MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)

studies = sa.Table(
    "studies",
    metadata,
    sa.Column("handle", sa.String(100), primary_key=True),
    sa.Column("revision", sa.Integer, nullable=False),
    sa.Column("script", sa.JSON, nullable=False),
    sa.Column("updated_at", UtcTime, nullable=False),
)

interviews = sa.Table(
    "interviews",
    metadata,
    sa.Column("id", sa.String(40), primary_key=True),
    sa.Column("study", sa.ForeignKey("studies.handle"), index=True),
    sa.Column("revision", sa.Integer),
    sa.Column("script", sa.JSON, nullable=False),
    sa.Column("participant", sa.Text),
    sa.Column("kind", sa.String(20), nullable=False),
    sa.Column("source", sa.Text),
    sa.Column("timed", sa.Boolean, nullable=False),
    sa.Column("excluded", sa.Boolean, nullable=False, server_default=sa.false()),
    sa.Column("token_hash", sa.String(64), unique=True),
    sa.Column("started_at", UtcTime, nullable=False),
    # The rest is derived from the record, and written in the same transaction.
    sa.Column("status", sa.String(20), nullable=False, index=True),
    sa.Column("last_entry", sa.Integer, nullable=False),
    sa.Column("alive_ms", sa.BigInteger, nullable=False),
    sa.Column("extracted_through", sa.Integer, nullable=False),
)

entries = sa.Table(
    "entries",
    metadata,
    sa.Column("interview", sa.ForeignKey("interviews.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("t_ms", sa.BigInteger, nullable=False),
    sa.Column("segment", sa.String(100)),
    sa.Column("event", sa.JSON, nullable=False),
    sa.Column("origin", sa.String(60)),
    sa.UniqueConstraint("interview", "origin"),
)

cards = sa.Table(
    "cards",
    metadata,
    sa.Column("id", sa.String(40), primary_key=True),
    sa.Column(
        "interview", sa.ForeignKey("interviews.id", ondelete="CASCADE"), nullable=False, index=True
    ),
    sa.Column("position", sa.Integer, nullable=False),
    sa.Column("card", sa.JSON, nullable=False),
)

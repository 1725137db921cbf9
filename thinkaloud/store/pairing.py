"""Ties a database to its bucket, by a mark that both hold.

A node with the wrong bucket, or none, would record where nobody looks and erase nothing.
"""

import sqlalchemy as sa

from thinkaloud.errors import Failure
from thinkaloud.store.access import workspace
from thinkaloud.store.blobs import Blobs
from thinkaloud.store.locks import take_turns
from thinkaloud.store.schema import interviews, metadata

MARK_KEY = "installation.id"

bucket_mark = sa.Table("bucket_mark", metadata, sa.Column("mark", sa.String(36), primary_key=True))


def pair(engine: sa.Engine, bucket: Blobs | None) -> None:
    with engine.begin() as connection:
        take_turns(connection, "pairing")
        mark = connection.scalar(sa.select(bucket_mark.c.mark))
        if bucket and not mark:
            _claim(connection, bucket)
    if mark and not bucket:
        raise Failure("This database keeps its media in a bucket. Set THINKALOUD_STORAGE_URL too.")
    if mark and bucket and _mark_in(bucket) != mark:
        raise Failure(
            f"{bucket.place} is not where this database keeps its media. "
            "Give THINKALOUD_STORAGE_URL the same value on every machine."
        )


def _claim(connection: sa.Connection, bucket: Blobs) -> None:
    if connection.scalar(sa.select(interviews.c.id).limit(1)):
        raise Failure(
            "This database keeps its media in a data folder. Unset THINKALOUD_STORAGE_URL, or "
            "back it up, restore that, and `thinkaloud move` it to a new database and the bucket."
        )
    mark, found = connection.execute(sa.select(workspace.c.id)).scalar_one(), _mark_in(bucket)
    if found not in (None, mark) or bucket.holds_any("media") or bucket.holds_any("reports"):
        raise Failure(
            f"{bucket.place} holds another installation's files. "
            "Name an empty prefix in THINKALOUD_STORAGE_URL."
        )
    bucket.put(MARK_KEY, mark.encode())
    connection.execute(bucket_mark.insert().values(mark=mark))


def _mark_in(bucket: Blobs) -> str | None:
    try:
        return bucket.get(MARK_KEY).decode(errors="replace")
    except FileNotFoundError:
        return None

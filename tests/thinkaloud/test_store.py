from contextlib import closing

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from capture import events
from studies.loader import parse_script
from tests.support.records import RecordBuilder
from thinkaloud.errors import Failure
from thinkaloud.store import Store
from thinkaloud.store.schema import metadata


def script(words):
    text = f'{{"segments": [{{"id": "a", "mode": "speak", "speak_text": "{words}"}}]}}'
    return parse_script(text, "greeting.json").script


@pytest.fixture
def store(tmp_path):
    with closing(Store.open(tmp_path / "what? a folder%20")) as store:
        yield store


def test_the_migrations_build_the_schema(store):
    with store.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_a_changed_script_is_a_new_revision_and_leaves_begun_interviews_alone(store):
    first = store.studies.save(script("Hello."))
    record = RecordBuilder(first.script).start(0, "a").say(1, "naïve \0 '; --").build()
    store.interviews.create(record, first.revision, "token")
    assert store.studies.save(script("Hello.")).revision == 1
    assert store.studies.save(script("Good day.")).revision == 2
    assert store.interviews.get(record.id).record == record


def test_a_batch_is_stored_whole_or_not_at_all(store):
    study = store.studies.save(script("Hello."))
    builder = RecordBuilder(study.script).start(0, "a")
    store.interviews.create(builder.build(), study.revision, "token")
    builder.add(1, events.Tracked("x")).finish(2)
    with pytest.raises(sa.exc.IntegrityError):
        store.interviews.append("i-1", builder.entries[2:], {3: "same", 4: "same"}, 2000)
    assert len(store.interviews.get("i-1").record.entries) == 2
    assert store.interviews.running() == ["i-1"]


def test_data_from_a_later_version_is_refused_untouched(store):
    with store.engine.begin() as connection:
        connection.execute(sa.text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(Failure, match="later version"):
        Store.open(store.folder)


def test_a_file_that_is_no_database_is_named(tmp_path):
    (tmp_path / "thinkaloud.db").write_text("not a database, but long enough to be read as one")
    with pytest.raises(Failure, match=r"thinkaloud\.db cannot be opened"):
        Store.open(tmp_path)

import asyncio
from dataclasses import fields, replace

from hypothesis import example, given
from hypothesis import strategies as st

from moot.journal.chain import Entry, digest, entry_hash, verify
from moot.journal.payload import as_stored, encode
from tests.journal.helpers import fails, finish, opened, sql

SWAP = [f"UPDATE entries SET seq = {new} WHERE seq = {old}" for old, new in ((1, 9), (2, 1), (9, 2))]
TAMPERINGS = [
    (r"entry 2 \(ballot/2\) was edited", ["UPDATE entries SET result = '{}' WHERE seq >= 2"]),
    ("entry 1 .* edited", ["""UPDATE entries SET result = '{"why":"café","vote":"a"}' WHERE seq = 1"""]),
    ("entry 0 was removed", ["DELETE FROM entries WHERE seq = 0"]),
    ("entry 0 was removed", ["DELETE FROM entries"]),
    ("entry 2 was removed", ["DELETE FROM entries WHERE seq = 2"]),
    ("entry 3 was removed", ["DELETE FROM entries WHERE seq >= 3"]),
    (
        "entry 4, which sealed",
        ["DELETE FROM entries WHERE seq = 4", "UPDATE runs SET head = (SELECT hash FROM entries WHERE seq = 3)"],
    ),
    ("entry 4 was added", ["UPDATE runs SET head = (SELECT hash FROM entries WHERE seq = 3)"]),
    ("entry 1 was reordered", SWAP),
    ("record differs", ["UPDATE records SET body = '{}'"]),
    ("record .* was removed", ["DELETE FROM records"]),
]


def test_each_kind_of_tampering_is_named(store):
    async def reopen():
        async with opened(store):
            pass

    for fault, statements in TAMPERINGS:
        finish(store)
        sql(store, *statements)
        with fails("tampered", fault):
            asyncio.run(reopen())
        assert (store.run("run").status, store.run("run").live) == ("done", False)
        store.delete("run")


def test_text_that_is_not_json_is_an_edit(sqlite_store):
    finish(sqlite_store)
    sql(sqlite_store, "UPDATE entries SET request = '{oops' WHERE seq IN (0, 2)", "UPDATE records SET body = '{'")
    with fails("tampered", "entry 0"):
        sqlite_store.history("run").verify()
    with fails("tampered", "entry 0"):
        sqlite_store.pins("run")
    with fails("tampered", "record"):
        sqlite_store.record("run")


def test_every_column_the_run_id_and_the_record_are_covered(sqlite_store):
    finish(sqlite_store)
    whole = sqlite_store.history("run")
    whole.verify()
    for column in fields(Entry):
        for value in ("other", b"a blob"):
            entries = list(whole.entries)
            entries[2] = replace(entries[2], **{column.name: value})
            with fails("tampered", "entry 2 .* edited"):
                verify("run", entries, whole.head, whole.record)
    with fails("tampered", "entry 0"):
        replace(whole, run_id="another").verify()
    for change in ({"winner": "b"}, {"head_hash": "0"}, {"more": None}):
        with fails("tampered", "record differs"):
            replace(whole, record=whole.record | change).verify()


def test_an_edit_with_a_fitted_hash_is_still_named(sqlite_store):
    finish(sqlite_store)
    history = sqlite_store.history("run")
    forged = replace(history.entries[2], result={"vote": "b"})
    history.entries[2] = replace(forged, hash=entry_hash("run", forged))
    with fails("tampered", "entry 2 .* made to fit"):
        history.verify()


def test_the_digest_is_a_fixed_format():
    assert encode({"b": [1.0, "é\n"], "a": None}, sort_keys=True) == '{"a":null,"b":[1.0,"é\\n"]}'.encode()
    assert digest({}) == "44136fa355b3678a1146ad16f7e8649e94fb4fc21fe77e8310c060f61caaff8a"


any_text = st.text(st.characters(codec=None, exclude_categories=()), max_size=5)
any_json = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | any_text,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(any_text, inner, max_size=3),
    max_leaves=8,
)


@given(any_json)
@example({"\ud800": "\x00"})
@example([1e-7, 1e22, -0.0, 5e-324, 10**40, float("nan"), "\\u0000"])
def test_storing_changes_no_digest(value):
    assert digest(as_stored(value)) == digest(value)
    assert encode(as_stored(value)) == encode(value)

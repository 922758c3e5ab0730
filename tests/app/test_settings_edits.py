"""Editing a user's files so that the edit can be taken back to the byte."""

import json

from hypothesis import given
from hypothesis import strategies as st

from brain._app.install import jsonc
from brain._senses.hosts import blocks

words = st.text('ab"\\/*,:{}[] é\n', max_size=5)
values = st.recursive(
    st.none() | st.integers() | words,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(words, inner, max_size=3),
    max_leaves=6,
)


@given(
    st.dictionaries(words, values, max_size=3),
    values,
    st.sampled_from([None, 2, "\t"]),
    st.sampled_from(["\n", "\r\n"]),
)
def test_a_member_goes_in_and_comes_out(document, value, indent, newline):
    text = f"// mine\n{json.dumps(document, indent=indent)} /* also mine */\n".replace("\n", newline)

    edited = jsonc.put(text, ("ours",), value)

    assert jsonc.load(edited) == document | {"ours": value}
    assert jsonc.remove(edited, ("ours",)) == text


def test_removing_a_member_keeps_the_comments_around_it():
    text = '{\n  "a": 1, // about a\n  "ours": 2,\n  // about b\n  "b": "http://x"\n}'

    edited = jsonc.remove(text, ("ours",))

    assert jsonc.load(edited) == {"a": 1, "b": "http://x"}
    assert "// about a\n" in edited
    assert "// about b\n" in edited


@given(st.lists(st.sampled_from(["# Title", "- item", ""]), max_size=4), st.sampled_from(["\n", "\r\n"]))
def test_a_block_goes_in_once_and_comes_out(lines, newline):
    text = newline.join(lines)

    edited = blocks.put(blocks.put(text, "old", blocks.MARKDOWN), "new", blocks.MARKDOWN)

    assert (edited.count("new"), edited.count("old")) == (1, 0)
    assert blocks.remove(edited, blocks.MARKDOWN) == text


def test_lines_added_after_a_block_stay_lines():
    edited = blocks.put("first", "ours", blocks.HASH) + "last\n"
    assert blocks.remove(edited, blocks.HASH) == "first\nlast\n"

"""The hook's JSON agrees with the standard library's."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from brain._senses import quick_json

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=8,
)


@given(
    VALUES, st.booleans(), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]), st.sampled_from(["", " \r\n"])
)
def test_it_writes_and_reads_alike(value, ensure_ascii, encoding, margin):
    text = quick_json.dumps(value, ensure_ascii=ensure_ascii)
    assert text == json.dumps(value, ensure_ascii=ensure_ascii)
    assert quick_json.loads(f"{margin}{text}{margin}".encode(encoding)) == value


@pytest.mark.parametrize("text", ["", "{", "{} {}", '{"a": 1,}', '"\x01"'])
def test_it_refuses_what_is_not_json(text):
    with pytest.raises(json.JSONDecodeError):
        quick_json.loads(text)

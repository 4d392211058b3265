import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphire_stream.model.cleaning import clean_text


@pytest.mark.parametrize(
    ("text", "cleaned"),
    [
        ("mail o'neil+x@mail.example.org now", "mail [email] now"),
        ("ａｎｎ＠ｅｘａｍｐｌｅ．ｃｏｍ", "[email]"),
        ("ann\u200b@example.com.", "[email]."),
        ("card 4111 1111 1111 1111, ok", "card [number], ok"),
        ("card 4111-1111-1111-1111", "card [number]"),
        ("ring +44 (0)20 7946 0958", "ring [number]"),
        ("ring (555) 010-9999 or 555.010.9999", "ring [number] or [number]"),
        ("iban GB33BUKB20201555555555", "iban GB33BUKB[number]"),
        ("رقم ٠١٢٣٤٥٦٧٨٩", "رقم [number]"),
        ("  two\tlines\r\nhere\x00 ", "two lines here"),
    ],
)
def test_personal_data_is_masked(text, cleaned):
    assert clean_text(text) == cleaned


@pytest.mark.parametrize(
    "text",
    ["table for 12 at 7:30", "on 2026-03-04", "by 4/3/2026", "£1,250,000", "meet @ 5", "天气 ☀"],
)
def test_ordinary_text_is_left_alone(text):
    assert clean_text(text) == text


@given(st.text(st.characters(), max_size=60), st.integers(10**6, 10**18))
def test_no_long_number_survives_and_any_text_becomes_valid_utf8(text, number):
    cleaned = clean_text(f"{text} {number} {text}")
    assert str(number) not in cleaned
    assert cleaned.encode().decode() == cleaned

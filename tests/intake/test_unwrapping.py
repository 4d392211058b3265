import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphire_stream.contracts.utterances import MAX_TEXT_CHARS
from graphire_stream.intake.sentences import asks, mended
from graphire_stream.intake.unwrapping import read_text
from graphire_stream.model.bundle_files import load_bundle
from graphire_stream.model.cleaning import clean_text

GATE = load_bundle().gate
ASK = "Where is my order?"


@pytest.mark.parametrize(
    "text",
    [
        "<p>Where is my <b>or</b>der?</p>",
        "<html><head><title>Ticket</title><style>p {}</style></head>Where&nbsp;is my order?</html>",
        '<div>Where is my order?</div><div class="gmail_quote">We sent it<blockquote>Hi</div>',
        '<p>Where is my order?</p><hr><div id="divRplyFwdMsg">From: us</div><p>We sent it</p>',
        "<blockquote>Where is my order?</blockquote>",
        "<at>Help bot</at> Where is my order?",
        "Where is my order&#63;",
        "**Where** is _my_ `order`?",
        "## Where is [my order](https://shop.example/orders)?",
        "Where is <https://shop.example/orders|my order>?",
        "\x1b[1;31mWhere is my order?\x1b[0m",
        r"\u001b[32mWhere is my order?\u001b[0m",
        "@FreshCartHelp @115712 Where is my order?",
        "<@U024BE7LH>: Where is my order?",
        "> We have sent it.\n\nWhere is my order?",
        "Where is my order?\r\n\r\nOn 3 May 2026, Help <help@shop.example>\r\nwrote:\r\nWe sent it",
        "Where is my order? On Mon, May 3, 2026 at 10:04 Help wrote: > We sent it",
        "Where is my order?\nAm 03.05.2026 um 10:04 schrieb Hilfe:\nIst unterwegs",
        "Where is my order?\n\nFrom: Help\nSent: Monday\nTo: Jo\n\nWe sent it",
        "Where is my order?\n-----Original Message-----\nWe sent it",
        "Dear support team,\n\nWhere is my order?\n\nKind regards,\nJo Doe\nBuyer",
        "Where is my order?\n-- \nJo Doe",
        "Where is my order? Sent from my iPhone",
    ],
)
def test_a_wrapper_leaves_the_bare_message(text):
    assert read_text(text) == ASK


@pytest.mark.parametrize(
    "text",
    [
        "is 3 < 5 and 7 > 2",
        "what is 2*3*4",
        "card ending **** 12",
        "GET_STARTED_NOW",
        "write to <jo@mail.example>",
        "can I follow @FreshCart for offers",
        "#12 never came",
        "fish&chips?a=1&copy=2",
        "it was sent from my old address",
        "On 3 May I wrote to you",
        "I want to\ncancel my order",
    ],
)
def test_what_only_looks_like_a_wrapper_stays(text):
    assert read_text(text) == clean_text(text)


@pytest.mark.parametrize(
    "text",
    [
        "<p>my name is</p><p>Jo Doe</p>",
        "my name is\nJo Doe",
        "mail <b>doe</b>&#64;mail.example",
        "<table><tr><td>password:</td><td>Doe12345</td></tr></table>",
    ],
)
def test_markup_hides_nothing_from_masking(text):
    assert "doe" not in read_text(text).lower()


def test_lines_and_blocks_stay_apart():
    text = read_text("<p>Late order</p><p>it has not come</p>")
    assert mended(text) == "Late order. it has not come"


@given(st.lists(st.sampled_from([*"<>&@*_`#:\n -a1.", "<p>", "</p>", "On 1", " wrote:", "\ud800"])))
def test_any_text_comes_out_clean(pieces):
    text = read_text("".join(pieces))
    assert clean_text(text) == text


@pytest.mark.parametrize(
    "piece", ["<div>", "<b>a</b>", "*a ", "[a](", "On 1 --", "From: --", "@a ", "\n ", "> ", "A. "]
)
def test_no_text_takes_long(piece):
    text = ("**a** " + piece * MAX_TEXT_CHARS)[:MAX_TEXT_CHARS]
    read_text("**the libraries are loaded**")
    began = time.process_time()
    asks([read_text(text), read_text(text[6:])], GATE)
    assert time.process_time() - began < 1


STORY = (
    "I hope you are well. My sister came to stay last week and we cooked every evening. "
    "We had a lovely time, although the weather was poor. {} Thanks in advance, and sorry for the "
    "long message. Could you let me know as soon as possible?"
)


@pytest.mark.parametrize(
    "ask",
    [
        "How do I tip the driver?",
        "The eggs were broken.",
        "The voucher for March has expired. Can you renew it?",
    ],
)
def test_a_long_ticket_is_read_for_what_it_asks(ask):
    assert asks([STORY.format(ask)], GATE) == [ask]


@pytest.mark.parametrize(
    "letter",
    [
        "{} I look forward to hearing from you by Monday.",
        "{} Looking forward to your prompt reply.",
        "I hope this email finds you well. {}",
        "{} Please get back to me at your earliest convenience.",
    ],
)
@pytest.mark.parametrize("ask", ["Need call back.", "I look forward to hearing about my refund."])
def test_a_letters_set_phrase_is_dropped_however_short_the_rest(letter, ask):
    assert asks([letter.format(ask)], GATE) == [ask]


@pytest.mark.parametrize(
    "text",
    [
        "I moved last week. How do I change my address?",
        "Meine Schwester war letzte Woche zu Besuch. Wir haben jeden Abend zusammen gekocht. "
        "Leider waren die Eier kaputt. Bekomme ich mein Geld zurück?",
    ],
)
def test_a_short_text_or_one_that_the_gate_cannot_read_stays_whole(text):
    assert asks([text], GATE) == [text]

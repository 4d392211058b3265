"""Normalise a text and mask its personal data, before it is embedded or written anywhere."""

import re
import unicodedata

_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u2060\ufeff\ud800-\udfff]")

# The look-behind lets a match start only where a run starts, which keeps the scan linear.
_EMAIL = re.compile(r"(?<![\w.%+'-])[\w.%+'-]+@[\w-]+(?:\.[\w-]+)*")

_DIGIT_RUN = re.compile(r"\+?\(?\d(?:[ ().\u2010-\u2015/-]{0,3}\d){6,}")
"""Seven digits or more, however they are grouped: phone, card and account numbers."""

_DATE = re.compile(r"(?:19|20)\d\d([./-])\d\d?\1\d\d?|\d\d?([./-])\d\d?\2(?:19|20)\d\d")


def clean_text(text: str) -> str:
    """Return `text` in NFKC, on one line, with email addresses and long numbers masked."""
    text = " ".join(_INVISIBLE.sub("", unicodedata.normalize("NFKC", text)).split())
    text = mask_id(text)
    return _DIGIT_RUN.sub(lambda run: run[0] if _DATE.fullmatch(run[0]) else "[number]", text)


def mask_id(text: str) -> str:
    """Mask email addresses alone, since a long number is what an id usually is."""
    return _EMAIL.sub("[email]", text) if "@" in text else text

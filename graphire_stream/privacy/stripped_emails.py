"""Email addresses that lost their marks to a transcriber or a tokeniser: "jo 84 gmailcom"."""

import re

from graphire_stream.privacy.emails import PROVIDERS
from graphire_stream.privacy.lexicon import Kind, fold, kind_of
from graphire_stream.privacy.masks import EMAIL
from graphire_stream.privacy.patterns import END, START, pattern

_MAY_HOLD_ONE = pattern(rf"{PROVIDERS}|mail|(?:com|net|org|edu){END}")
_STRIPPED = pattern(
    rf"{START}(?:(?P<owner>[a-z]{{1,40}}+) )?(?P<digits>\d{{1,8}}+ )?"
    rf"(?P<host>[a-z\d]{{0,64}}?(?:(?P<provider>{PROVIDERS}|mail)(?:[. ]?com|net|in|co(?:uk|in)?)"
    rf"|[a-z]{{3}}(?:com|net|org|edu))){END}"
)


def mask_stripped_emails(text: str) -> str:
    """A word that ends like a domain needs a mail provider, or talk of mail, or to stand alone."""
    if not _MAY_HOLD_ONE.search(text):
        return text
    speaks_of_mail = "mail" in text.lower()

    def mask(found: re.Match[str]) -> str:
        is_likely = found["provider"] or speaks_of_mail or len(found[0]) == len(text)
        if not is_likely or kind_of(fold(found["host"])) is not Kind.UNKNOWN:
            return found[0]
        owner = found["owner"]
        if owner and not found["digits"] and kind_of(fold(owner)) is not Kind.UNKNOWN:
            return f"{owner} {EMAIL}"
        return EMAIL

    return _STRIPPED.sub(mask, text)

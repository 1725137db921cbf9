"""A staging site's address often has its password in it, which must go no further."""

import re

_CREDENTIALS = re.compile(r"((?:http|ws)s?://)[^\s/?#]*@", re.IGNORECASE)


def without_credentials(text: str) -> str:
    """Takes `user:password@` out of every web address in the text."""
    return _CREDENTIALS.sub(r"\1", text)

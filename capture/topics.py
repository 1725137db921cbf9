"""What a piece of text is about, as a set of word stems that can be compared."""

import re
from functools import lru_cache

# Function words, and the words of struggling itself, which any two complaints would share.
_EMPTY = frozenset(
    re.findall(
        r"\w+",
        """
        about actually after again ah aha all already also and annoying any anything anywhere are
        aren assumed back because been before being bit both but can cannot click clicked come
        confused confusing could couldn did didn does doesn doing don down each else enter even
        expect expected expecting finally find for found from frustrating get getting give goes
        going good got guess had hang happen happened happening hard has have help here hmm honestly
        how huh idea into isn its just kind know let like little look looked looking lot make maybe
        mean means more much need not nothing now odd off okay one only out over page put quite
        really right said say says see seem seems should show showed shown shows some something sort
        still strange stuck suddenly supposed sure surprised tell tells than that the their them
        then there these they thing think this those thought told too tried try trying type ugh
        understand until use very wait want wanted was wasn way weird well were what when where
        whether which while who whoa why will wish with won work worked working works would wouldn
        wrong yeah yes you your
        """,
    )
)
_ENDING = re.compile(r"(?<=\w{3})(?:ations?|ions?|ated?|ates|ing|ed|es|e|s)$")


@lru_cache(maxsize=4096)  # Gathering episodes compares each moment with many.
def topics_in(text: str) -> frozenset[str]:
    words = re.findall(r"[^\W\d_]{3,}", text.casefold())
    return frozenset(_ENDING.sub("", word) for word in words if word not in _EMPTY)

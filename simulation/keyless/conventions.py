"""What anyone who uses the web knows about its wording."""

import re


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


COMMITS = _words(
    r"^\W*(place|pay|confirm|submit|save|send|finish|complete|book|reserve|create|register|update"
    r"|sign ?up|log ?in|sign ?in|buy now|order now|done|yes)\b"
)
LEADS_ON = _words(r"^\W*(check ?out|continue|next|proceed|add to|buy|get started|go to checkout)\b")
LEADS_AWAY = _words(
    r"\b(back|cancel|shopping|log ?out|sign ?out|remove|delete|clear|reset|forgot\w*|change"
    r"|another)\b"
)
GOES_BACK = _words(r"^\W*(back|return) to\b")
BASKET = _words(r"^\W*(view |my |your |shopping )?(cart|basket|bag|trolley)\W*\d*\W*$")
VAGUE = _words(r"^\W*(\w+ )?(more|other|options|advanced|additional|extras|menu)( \w+)?\W*$")
CONFIRMS = _words(
    r"\b(thank(s| you)|confirmed|success\w*|congratulations|all (set|done)|well done"
    r"|you['’]re (in|booked)|(was|been|is|are|now) (added|created|saved|sent|placed|updated"
    r"|changed|deleted|removed|booked|received|submitted|cancell?ed|subscribed|complete))\b"
    r"|^\W*(\w+ ){0,2}(saved|sent|updated|added|booked|complete|placed|received)\W*$"
)
COMPLAINS = _words(
    r"\b(error|invalid|incorrect|failed|went wrong|try again|not valid|is required|must (be|have)"
    r"|not recogni[sz]ed|already (exists|taken))\b"
)
ADVISES = _words(
    r"\b(enter|must|should|required|choose|select|use|check|fill|such as|at least|already|tick)\b"
)
CONSENTS = _words(r"^\W*I (agree|accept|confirm|have read|understand)\b")
COOKIE_ANSWER = _words(r"^(accept|allow|agree|reject|decline|got it|ok)\b")
SEARCHES = _words(r"\b(search|filter|find)\b")
OPTIONAL = _words(
    r"\b(optional|line 2|newsletter|promo\w*|coupon|voucher|discount|gift|referral)\b"
)
FREE_TEXT = _words(r"\b(message|comments?|description|question|enquiry|feedback|reason|subject)\b")
DISCOUNT = _words(r"\b(promo\w*|coupon|voucher|discount|gift|offer)\b|^code$")
TOTAL = _words(r"^((order|grand|estimated) )?total\b|^(amount due|to pay)\b")
MONEY = re.compile(r"[$£€¥] ?\d[\d,.]*\d|[$£€¥] ?\d|\d[\d,.]* ?(?:€|kr|USD|EUR|GBP)")

USUAL_HOMES = {
    "account": _words(r"\b(e-?mail|password|my name|address|phone|subscription|billing|plan)\b"),
    "settings": _words(r"\b(password|notifications?|language|theme|privacy|time zone|turn o\w+)\b"),
    "opening hours": _words(r"\b(opens?|closes?|hours)\b.|\bwhat time\b"),
    "help": _words(r"\b(returns?|refunds?|policy|warranty|shipping|delivery)\b"),
    "contact": _words(r"\b(message|support|phone number|get in touch|complain\w*)\b"),
    "pricing": _words(r"\b(costs?|how much|plans?)\b"),
}
"""Where sites tend to keep things, by the words of a goal."""

DETAIL_LABELS = {
    "email": _words(r"\be-?mail\b"),
    "username": _words(r"\buser ?name\b"),
    "password": _words(r"\bpassword\b"),
    "first name": _words(r"\b(first|given) name|forename"),
    "last name": _words(r"\b(last|family) name|surname"),
    "phone": _words(r"\b((tele)?phone|mobile)\b"),
    "postcode": _words(r"\b(post(al)? ?code|zip)\b"),
    "city": _words(r"\b(city|town)\b"),
    "country": _words(r"\bcountry\b"),
    "state": _words(r"\b(state|county|province|region)\b"),
    "street address": _words(r"\b(street|address)\b"),
    "full name": _words(r"^(your |full |contact )*name\b"),
}

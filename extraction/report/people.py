"""P1, P2 in place of names, for whatever leaves the research team."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import PurePath

from capture.events import AssistantSaid, ParticipantSaid
from capture.record import Record

_WORD = re.compile(r"[^\W\d_]{2,}")
_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+")
_UNSPACED = re.compile(r"[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\u0e00-\u0e7f]")
_TOKEN = re.compile(r"[^\W_]+")
_PRONOUN_NEXT = re.compile(r" (?:i|it|you|we|they|he|she|the|this|that|my)\b", re.IGNORECASE)
_NOT_NAMES = """participant speaker user tester guest customer respondent interviewee interviewer
    moderator researcher facilitator host unknown anonymous me you he him his she her they them the
    of and with for de da di del van von der la le mr mrs ms dr prof iphone ipad interview session
    meeting call recording transcript audio video copy final test pilot new zoom gmt"""
_ALSO_WORDS = """will mark may bill grace hope art max page price long young white black brown green
    rose sue pat rob nick frank rich jack chase an do so can man best day case cook king lane hall
    bell wood field love little small read reading book card back down good june april august"""
_NEVER, _ONLY_CAPITALISED = frozenset(_NOT_NAMES.split()), frozenset(_ALSO_WORDS.split())


class People:
    """Numbers go by first interview, so give every interview, the excluded too: then excluding
    one renumbers nobody, and that person's name is still known when someone else says it."""

    def __init__(self, records: Sequence[Record]) -> None:
        self._codes: dict[str, str] = {}
        self._any_case: dict[str, str] = {}
        self._capitalised: dict[str, str] = {}
        self._phrases: dict[str, str] = {}
        series: dict[str, dict[str, int]] = {"P": {}, "S": {}}
        everyday = _everyday_words(records)
        for record in sorted(records, key=lambda record: (record.started_at, record.id)):
            if record.kind == "preview":
                continue
            letter = "S" if record.kind == "simulated" else "P"
            numbers = series[letter]
            number = numbers.setdefault(record.participant or record.id, len(numbers) + 1)
            self._codes[record.id] = f"{letter}{number}"
            if letter == "P":
                self._learn(record, everyday)

    def code(self, interview_id: str) -> str:
        """Such as `P3`, or `S1` for a simulated participant."""
        return self._codes.get(interview_id, "Preview")

    def conceal(self, text: str) -> str:
        """The text with every known name replaced, and every email address."""
        text = _EMAIL.sub("[email]", unicodedata.normalize("NFC", text))
        folded = text.lower()
        for phrase in sorted((p for p in self._phrases if p in folded), key=len, reverse=True):
            pattern = re.escape(phrase)
            if not _UNSPACED.search(phrase):
                pattern = rf"(?<![^\W_]){pattern}(?![^\W_])"
            text = re.sub(pattern, self._phrases[phrase], text, flags=re.IGNORECASE)
        return re.sub(r"(\[\w+\])(?:[ -]\1)+", r"\1", _TOKEN.sub(self._replace, text))

    def names_someone(self, text: str) -> bool:
        return self.conceal(text) != unicodedata.normalize("NFC", text)

    def _replace(self, found: re.Match[str]) -> str:
        word, key = found[0], _key(found[0])
        if key in self._any_case:
            return self._any_case[key]
        # "Will it work?" names nobody.
        a_word = key in _ONLY_CAPITALISED and _PRONOUN_NEXT.match(found.string, found.end())
        return self._capitalised.get(key, word) if word[0].isupper() and not a_word else word

    def _learn(self, record: Record, everyday: set[str]) -> None:
        own = f"[{self.code(record.id)}]"
        for name, stand_in in _names_in(record, own):
            name = unicodedata.normalize("NFC", name)
            # A label such as "mobile-3", or a file's name, may hold a name or only plain words.
            written_as_name = name != record.source and not re.search(r"[\d_@]", name)
            unspaced = bool(_UNSPACED.search(name))
            if name == record.source or unspaced or re.fullmatch(r"(?=.*\d)\S{6,}", name):
                self._phrases.setdefault(name.lower(), stand_in)
            bare = PurePath(name).stem if name == record.source else name.partition("@")[0]
            for word in _WORD.findall(re.sub(r"\(.*?\)", "", bare)):
                key = _key(word)
                if key in _NEVER:
                    continue
                if unspaced:
                    self._phrases.setdefault(word.lower(), stand_in)
                elif written_as_name and key in _ONLY_CAPITALISED:
                    self._capitalised.setdefault(key, stand_in)
                elif written_as_name and not word.islower():
                    self._any_case.setdefault(key, stand_in)
                elif key not in everyday and len(key) > 2:
                    self._capitalised.setdefault(key, stand_in)


def _names_in(record: Record, own: str) -> Iterator[tuple[str, str]]:
    if record.participant:
        yield record.participant, own
    for kind, stand_in in ((ParticipantSaid, own), (AssistantSaid, "[interviewer]")):
        lines = (entry.event for entry in record.entries)
        speakers = dict.fromkeys(line.speaker for line in lines if isinstance(line, kind))
        yield from ((speaker, stand_in) for speaker in speakers if speaker)
    if record.source:
        yield record.source, own


def _everyday_words(records: Sequence[Record]) -> set[str]:
    """The words that people in this study use in lower case, and those of its tasks and goals."""
    words: set[str] = set()
    for record in records:
        prose = [goal.description for goal in record.script.goals]
        prose += [segment.instruction or "" for segment in record.script.segments]
        words.update(_WORD.findall(" ".join(prose).lower()))
        lines = (entry.event for entry in record.entries)
        speech = " ".join(line.text for line in lines if isinstance(line, ParticipantSaid))
        words.update(_WORD.findall(_EMAIL.sub("", speech)))
    return {_key(word) for word in words if word.islower()}


def _key(text: str) -> str:
    """The same for José, Jose and JOSE, since a transcriber may write any of them."""
    letters = unicodedata.normalize("NFKD", " ".join(text.casefold().split()))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))

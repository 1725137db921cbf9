"""P1, P2 in place of names, for whatever leaves the research team."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import count, pairwise
from pathlib import PurePath

from capture.events import AssistantSaid, ParticipantSaid
from capture.importing.names import bare, naming_parts
from capture.record import Kind, Record
from studies.fields import without_accents

# Indic and Thai letters with their vowel signs, which `\w` leaves out.
_SIGNS = r"[\u0900-\u0963\u0971-\u0dff\u0e01-\u0e4e]"
_WORD = re.compile(rf"(?:[^\W\d_]|{_SIGNS}){{2,}}")
_CODE = re.compile(r"P[0-9]{1,4}")
_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+")
_UNSPACED = re.compile(r"[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\u0e00-\u0e7f]")
_TOKEN = re.compile(rf"(?:[^\W_]|{_SIGNS})+")
_NEIGHBOURS = re.compile(rf"({_TOKEN.pattern})(?:(?=[ _.+-]({_TOKEN.pattern})))?")
_SENTENCE_START = re.compile(
    r"(?:^\W{0,3}|(?<!\b[DM]r)(?<!\bMs)(?<!\bMrs)[.?!…\n]\W*|[“‘«]|\s[\"'])$"
)
_PRONOUN_NEXT = re.compile(r" (?:i|it|you|we|they|he|she|the|this|that|my)\b", re.IGNORECASE)
_NOT_NAMES = """participant speaker user tester guest customer respondent interviewee interviewer
    moderator researcher facilitator host unknown anonymous me you he him his she her they them the
    of and with for de da di del van von der la le mr mrs ms dr prof iphone ipad interview session
    meeting call recording transcript audio video copy final test pilot new zoom gmt"""
_ALSO_WORDS = """will mark may bill grace hope art max page price long young white black brown green
    rose sue pat rob nick frank rich jack chase an do so can man best day case cook king lane hall
    bell wood field love little small read reading book card back down good june april august"""
_NEVER, _ONLY_CAPITALISED = frozenset(_NOT_NAMES.split()), frozenset(_ALSO_WORDS.split())


def codes_of(interviews: Sequence[tuple[str, str | None, Kind]]) -> dict[str, str]:
    """From each one's id, participant and kind, oldest first. Someone labelled `P7` stays `P7`,
    and no one else gets that number."""
    people = (label for _, label, kind in interviews if kind in ("live", "imported"))
    codes = {("P", label): label for label in people if label and _CODE.fullmatch(label)}
    taken = {int(label[1:]) for label in codes.values()}
    free = {"P": (number for number in count(1) if number not in taken), "S": count(1)}
    by_interview: dict[str, str] = {}
    for interview_id, label, kind in interviews:
        if kind != "preview":
            letter = "S" if kind == "simulated" else "P"
            if (person := (letter, label or interview_id)) not in codes:
                codes[person] = f"{letter}{next(free[letter])}"
            by_interview[interview_id] = codes[person]
    return by_interview


class People:
    """Numbers go by first interview, so give every interview, the excluded too: then excluding
    one renumbers nobody, and that person's name is still known when someone else says it."""

    def __init__(self, records: Sequence[Record]) -> None:
        records = sorted(records, key=lambda record: (record.started_at, record.id))
        self._codes = codes_of([(each.id, each.participant, each.kind) for each in records])
        self._any_case: dict[str, str] = {}
        self._capitalised: dict[str, str] = {}
        self._phrases: dict[str, str] = {}
        self._full_names: dict[tuple[str, str], str] = {}
        everyday = _everyday_words(records)
        for record in records:
            if record.kind in ("live", "imported"):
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
        full = self._full_names_in(text)
        text = _TOKEN.sub(lambda found: full.get(found.start()) or self._replace(found), text)
        return re.sub(r"(\[\w+\])(?:[ -]\1)+", r"\1", text)

    def names_someone(self, text: str) -> bool:
        return self.conceal(text) != unicodedata.normalize("NFC", text)

    def _full_names_in(self, text: str) -> dict[int, str]:
        """Stand-ins by where each word starts. Case is no guide, as pages' names have lost it."""
        starts: dict[int, str] = {}
        for found in _NEIGHBOURS.finditer(text):
            if found[2] and (stand_in := self._full_names.get((_key(found[1]), _key(found[2])))):
                starts[found.start(1)] = starts[found.start(2)] = stand_in
        return starts

    def _replace(self, found: re.Match[str]) -> str:
        word, key = found[0], _key(found[0])
        if key in self._any_case:
            return self._any_case[key]
        # "Will it work?" names nobody, but "I told Will it works" does.
        a_word = (
            key in _ONLY_CAPITALISED
            and _PRONOUN_NEXT.match(found.string, found.end())
            and _SENTENCE_START.search(found.string[max(found.start() - 8, 0) : found.start()])
        )
        return self._capitalised.get(key, word) if word[0].isupper() and not a_word else word

    def _learn(self, record: Record, everyday: set[str]) -> None:
        own = f"[{self.code(record.id)}]"
        for name, stand_in in _names_in(record, own):
            name = unicodedata.normalize("NFC", name)
            is_file = name == record.source
            if is_file or _UNSPACED.search(name) or re.fullmatch(r"(?=.*\d)\S{6,}", name):
                self._phrases.setdefault(name.lower(), stand_in)
            for part in [PurePath(name).stem] if is_file else naming_parts(name) or [bare(name)]:
                # A label such as "mobile-3", or a file's name, may hold a name or only plain words.
                written_as_name = not is_file and not re.search(r"[\d_@]", part)
                part = part.partition("@")[0]
                words = _WORD.findall(part)
                if written_as_name and len(words) == 1 and not name.startswith(part):
                    # "Shipping" after "Bo Chen/" is no name where people speak of shipping.
                    written_as_name = _key(part) not in everyday or _key(part) in _ONLY_CAPITALISED
                self._learn_words(words, stand_in, everyday, written_as_name)
                self._learn_words(_camel_parts(part), stand_in, everyday, written_as_name=False)

    def _learn_words(
        self, words: Sequence[str], stand_in: str, everyday: set[str], written_as_name: bool
    ) -> None:
        learnt: list[str] = []
        for word in words:
            key = _key(word)
            if key in _NEVER:
                continue
            if _UNSPACED.search(word):
                self._phrases.setdefault(word.lower(), stand_in)
            elif written_as_name and key not in _ONLY_CAPITALISED and not word.islower():
                self._any_case.setdefault(key, stand_in)
            elif (written_as_name and key in _ONLY_CAPITALISED) or (
                key not in everyday and len(key) > 2
            ):
                self._capitalised.setdefault(key, stand_in)
            elif key not in _ONLY_CAPITALISED:
                continue
            learnt.append(key)
        for one, other in pairwise(learnt):
            self._full_names.setdefault((one, other), stand_in)
            self._full_names.setdefault((other, one), stand_in)


def _camel_parts(text: str) -> list[str]:
    """The words of `MariaRossi`. Nothing, where no words are run together."""
    kept = " ".join(word for word in _WORD.findall(text) if _key(word) not in _NEVER)
    apart = "".join(f" {b}" if a.islower() and b.isupper() else b for a, b in pairwise(f" {kept}"))
    return _WORD.findall(apart) if apart != kept else []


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
        if not speech.islower():  # Automatic captions write names in lower case too.
            words.update(_WORD.findall(_EMAIL.sub("", speech)))
    return {_key(word) for word in words if word.islower()}


@lru_cache(maxsize=32_768)
def _key(text: str) -> str:
    """The same for José, Jose and JOSE, since a transcriber may write any of them."""
    return without_accents(" ".join(text.casefold().split()))

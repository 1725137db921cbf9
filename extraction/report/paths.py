"""The paths taken through a task, laid out as a picture.

Each page appears once, in a column, in the order in which people tend to reach it. A step to the
next page runs straight down, a jump ahead goes round the left, and a way back round the right. So
the picture grows with the pages and never with the length or the number of the paths.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from statistics import mean
from typing import Literal

from capture.moments import Outcome
from extraction.report.tasks import Attempt

MAX_PAGES = 9
MAX_DETOURS = 4
"""On each side."""
MAX_ROUTES = 5
OTHER = "Other pages"

_BOX_WIDTH, _BOX_HEIGHT, _GAP, _LANE, _CORNER, _ARROW = 216, 46, 30, 22, 8, 7

Way = Literal["next", "ahead", "back"]


@dataclass(frozen=True)
class Stop:
    name: str
    y: int
    people: int
    endings: dict[Outcome, int]


@dataclass(frozen=True)
class Link:
    way: Way
    source: str
    target: str
    people: int
    line: str
    """SVG path data, as is `head`."""
    head: str
    thickness: float
    label: tuple[float, float]


@dataclass(frozen=True)
class PathPicture:
    """The boxes' left edge is at x = 0."""

    stops: list[Stop]
    links: list[Link]
    people: int
    links_left_out: int
    left: int
    width: int
    height: int
    box: tuple[int, int] = (_BOX_WIDTH, _BOX_HEIGHT)


@dataclass(frozen=True)
class Route:
    pages: tuple[str, ...]
    outcome: Outcome
    participants: list[str]

    @property
    def abridged(self) -> tuple[str, ...]:
        if len(self.pages) <= 12:
            return self.pages
        return (*self.pages[:6], f"… {len(self.pages) - 10} more …", *self.pages[-4:])


def routes_of(attempts: Sequence[Attempt]) -> list[Route]:
    """The commonest first."""
    takers = defaultdict(list)
    for attempt in attempts:
        if attempt.path:
            takers[attempt.path, attempt.outcome].append(attempt.participant)
    routes = [Route(pages, outcome, codes) for (pages, outcome), codes in takers.items()]
    return sorted(routes, key=lambda route: (-len(route.participants), len(route.pages)))


def draw_paths(attempts: Sequence[Attempt]) -> PathPicture | None:
    attempts = [attempt for attempt in attempts if attempt.path]
    if not attempts:
        return None
    paths = _with_rare_pages_folded([attempt.path for attempt in attempts])
    names = _in_usual_order(paths)
    row = {name: index for index, name in enumerate(names)}
    endings: dict[str, Counter[Outcome]] = defaultdict(Counter)
    for attempt, path in zip(attempts, paths, strict=True):
        endings[path[-1]][attempt.outcome] += 1
    stops = [
        Stop(name, _top(row[name]), sum(name in path for path in paths), dict(endings[name]))
        for name in names
    ]
    moves = Counter((row[a], row[b]) for path in paths for a, b in dict.fromkeys(pairwise(path)))
    ranked = [move for move, _ in moves.most_common()]
    ahead = _lanes([(a, b) for a, b in ranked if b > a + 1][:MAX_DETOURS])
    back = _lanes([(a, b) for a, b in ranked if b < a][:MAX_DETOURS])
    drawn: list[tuple[Way, tuple[int, int], tuple[str, str, tuple[float, float]]]] = [
        *(("next", (a, b), _straight(a)) for a, b in sorted(moves) if b == a + 1),
        *(("ahead", move, _detour(move, ahead, side=-1)) for move in ahead),
        *(("back", move, _detour(move, back, side=1)) for move in back),
    ]
    links = [
        Link(way, names[a], names[b], moves[a, b], line, head, _thick(moves[a, b] / len(paths)), at)
        for way, (a, b), (line, head, at) in drawn
    ]
    left, right = (_LANE * max(lanes.values()) + 18 if lanes else 2 for lanes in (ahead, back))
    width, height = left + _BOX_WIDTH + right, _top(len(names) - 1) + _BOX_HEIGHT + 1
    return PathPicture(stops, links, len(paths), len(moves) - len(links), -left, width, height)


def _with_rare_pages_folded(paths: list[tuple[str, ...]]) -> list[tuple[str, ...]]:
    # Where people ended counts twice, so that the goal stays even if few reached it.
    weight = Counter(name for path in paths for name in (*dict.fromkeys(path), path[-1]))
    if len(weight) <= MAX_PAGES:
        return paths
    kept = {name for name, _ in weight.most_common(MAX_PAGES - 1)}
    return [
        tuple(name for name, _ in groupby(page if page in kept else OTHER for page in path))
        for path in paths
    ]


def _in_usual_order(paths: list[tuple[str, ...]]) -> list[str]:
    """By how many pages people had seen before it. One that nobody goes on from comes last."""
    places = defaultdict(list)
    for path in paths:
        for place, name in enumerate(dict.fromkeys(path)):
            places[name].append(place)
    passed_through = {name for path in paths for name in path[:-1]}
    return sorted(places, key=lambda name: (name not in passed_through, mean(places[name])))


def _lanes(moves: list[tuple[int, int]]) -> dict[tuple[int, int], int]:
    """Short detours take the inner lanes, from 1. Two share a lane only if they never meet."""
    lanes: dict[tuple[int, int], int] = {}
    for move in sorted(moves, key=lambda move: (abs(move[0] - move[1]), move)):
        met = (lane for m, lane in lanes.items() if min(m) <= max(move) and min(move) <= max(m))
        lanes[move] = max(met, default=0) + 1
    return lanes


def _straight(row: int) -> tuple[str, str, tuple[float, float]]:
    x, start, end = _BOX_WIDTH // 2, _top(row) + _BOX_HEIGHT, _top(row + 1) - 1
    head = f"M{x} {end}l-6 -{_ARROW}h12z"
    return f"M{x} {start}V{end - _ARROW}", head, (x + 18, start + _GAP / 2 - 1)


def _detour(
    move: tuple[int, int], lanes: dict[tuple[int, int], int], side: int
) -> tuple[str, str, tuple[float, float]]:
    edge = _BOX_WIDTH if side > 0 else 0
    x = edge + side * (_LANE * lanes[move] + 6)
    start, end = (_port(row, move, lanes) for row in move)
    dx, dy = side * _CORNER, _CORNER if end > start else -_CORNER
    line = (
        f"M{edge} {start}H{x - dx}q{dx} 0 {dx} {dy}V{end - dy}q0 {dy} {-dx} {dy}"
        f"H{edge + side * _ARROW}"
    )
    return line, f"M{edge + side} {end}l{side * _ARROW} -5v10z", (x, (start + end) / 2)


def _port(row: int, move: tuple[int, int], lanes: dict[tuple[int, int], int]) -> int:
    """Where a detour meets a box. Inner lanes sit nearest the way they go, so few lines cross."""
    meeting = sorted(
        (m for m in lanes if row in m),
        key=lambda m: (1, -lanes[m]) if max(m) > row else (0, lanes[m]),
    )
    return _top(row) + round(_BOX_HEIGHT * (meeting.index(move) + 1) / (len(meeting) + 1))


def _top(row: int) -> int:
    return 1 + row * (_BOX_HEIGHT + _GAP)


def _thick(share: float) -> float:
    return round(1 + 4 * share, 1)

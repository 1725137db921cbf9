"""What one interview keeps of its realtime model between activities."""

from capture import events, wire
from inference.realtime import RealtimeModel, RealtimeSession
from runtime.ledger import Ledger
from runtime.realtime.player import Player
from runtime.realtime.relay import Relay
from runtime.realtime.talk import RealtimeTalk
from runtime.recorder import Recorder
from runtime.room import Room
from runtime.stage import Stage
from studies.script import Segment

_PART = "interviewer"


class RealtimeInterviewer:
    def __init__(
        self, model: RealtimeModel | None, ledger: Ledger, room: Room, recorder: Recorder
    ) -> None:
        gave_way = any(entry.event.part == _PART for entry in ledger.record.of(events.FellBack))
        self._model = None if gave_way else model
        self._ledger = ledger
        self._recorder = recorder
        self._player = Player(ledger, room)
        self._waiting: RealtimeSession | None = None

    def stand_by(self) -> None:
        """Connects ahead of a talk segment. That costs nothing, and tells the model nothing."""
        if self._model is not None:
            self._waiting = self._take_session(self._model)

    async def conduct(self, stage: Stage, segment: Segment, successor: str) -> bool:
        """False if the successor must take over, which is then for the rest of the interview."""
        model = self._model
        if model is None:
            return False

        def connect() -> Relay:
            return Relay(self._take_session(model), segment, self._recorder)

        try:
            await RealtimeTalk(stage, segment, self._player, connect).run()
        except Exception as error:  # Whatever a model does, the interview must go on.
            self._model = None
            self.close()
            self._ledger.fell_back(_PART, successor, str(model.service.explain(model.name, error)))
            return False
        return True

    def on_report(self, report: wire.Playback) -> None:
        self._player.on_report(report)

    def close(self) -> None:
        if self._waiting is not None:
            self._waiting.close()

    def _take_session(self, model: RealtimeModel) -> RealtimeSession:
        session, self._waiting = self._waiting, None
        if session is None or session.failure is not None:
            session = RealtimeSession(model, _PART, self._ledger)
        return session

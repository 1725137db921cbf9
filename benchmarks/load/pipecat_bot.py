"""A Pipecat voice agent at its leanest: raw PCM over a WebSocket, to a Realtime service and back.

It runs in Pipecat's own environment. Usage: python pipecat_bot.py PORT REALTIME_URL
"""

import sys

import uvicorn
from fastapi import FastAPI, WebSocket
from loguru import logger
from pipecat.frames.frames import InputAudioRawFrame, LLMRunFrame, OutputAudioRawFrame
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineParams, PipelineWorker
from pipecat.processors.aggregators.llm_context import LLMContext
from pipecat.processors.aggregators.llm_response_universal import (
    LLMContextAggregatorPair,
    LLMUserAggregatorParams,
)
from pipecat.serializers.base_serializer import FrameSerializer
from pipecat.services.openai.realtime.llm import OpenAIRealtimeLLMService
from pipecat.transports.websocket.fastapi import FastAPIWebsocketParams, FastAPIWebsocketTransport
from pipecat.turns.user_turn_strategies import ExternalUserTurnStrategies
from pipecat.workers.runner import WorkerRunner

RATE = 24_000  # the service's own, so nothing is resampled

app = FastAPI()


class RawPcm(FrameSerializer):
    async def serialize(self, frame):
        return frame.audio if isinstance(frame, OutputAudioRawFrame) else None

    async def deserialize(self, data):
        return InputAudioRawFrame(data, RATE, 1)


@app.websocket("/call")
async def call(socket: WebSocket):
    await socket.accept()
    audio = FastAPIWebsocketParams(
        audio_in_enabled=True, audio_out_enabled=True, serializer=RawPcm()
    )
    transport = FastAPIWebsocketTransport(socket, audio)
    model = OpenAIRealtimeLLMService(api_key="none", base_url=sys.argv[2])
    # The service detects turns. Left to its default, each call would load a turn model.
    turns = LLMUserAggregatorParams(user_turn_strategies=ExternalUserTurnStrategies())
    context = LLMContext([{"role": "user", "content": "Interview me about the site."}])
    said = LLMContextAggregatorPair(context, user_params=turns)
    worker = PipelineWorker(
        Pipeline([transport.input(), said.user(), model, transport.output(), said.assistant()]),
        params=PipelineParams(audio_in_sample_rate=RATE, audio_out_sample_rate=RATE),
        enable_rtvi=False,
        enable_turn_tracking=False,
        idle_timeout_secs=None,
    )

    @transport.event_handler("on_client_connected")
    async def greet(*_):
        await worker.queue_frame(LLMRunFrame())

    @transport.event_handler("on_client_disconnected")
    async def hang_up(*_):
        await worker.cancel()

    runner = WorkerRunner(handle_sigint=False)
    await runner.add_workers(worker)
    await runner.run()


if __name__ == "__main__":
    logger.remove()
    logger.add(sys.stderr, level="ERROR")
    uvicorn.run(app, host="127.0.0.1", port=int(sys.argv[1]), log_level="warning")

"""A virtual sound card: a private PulseAudio with one null sink for each direction."""

import os
import shutil
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from ctypes.util import find_library
from pathlib import Path

from tests.support.loopback import missing

PACKAGES = "libportaudio2 pulseaudio pulseaudio-utils libasound2-plugins"
_RAW = ("--raw", "--format=s16le", "--rate=16000", "--channels=1", "--latency-msec=50")
_ALSA = """
pcm.!default { type pulse }
ctl.!default { type pulse }
pcm.headset { type pulse }
"""


class SoundCard:
    def __init__(self, folder, stack):
        self._folder, self._stack = folder, stack
        self.env = {
            "PULSE_SERVER": f"unix:{folder}/socket",
            "PULSE_RUNTIME_PATH": str(folder),
            "PULSE_STATE_PATH": str(folder),
            "PULSE_COOKIE": str(folder / "cookie"),
            "PULSE_SOURCE": "room.monitor",
            "PULSE_SINK": "speaker",
            "XDG_CONFIG_HOME": str(folder),
        }
        (folder / "alsa").mkdir()
        (folder / "alsa" / "asoundrc").write_text(_ALSA)

    def start(self):
        modules = (
            f"module-native-protocol-unix socket={self._folder}/socket auth-anonymous=1",
            "module-null-sink sink_name=room rate=48000 norewinds=1",
            "module-null-sink sink_name=speaker rate=44100 norewinds=1",
        )
        options = ("-n", "--exit-idle-time=-1", "--use-pid-file=no", "--log-level=info")
        loads = (f"--load={module}" for module in modules)
        log = self._run("pulseaudio", *options, *loads, stderr=subprocess.PIPE).stderr
        assert any(b"Daemon startup complete" in line for line in log), "PulseAudio did not start"
        self._run("cat", stdin=log, stdout=subprocess.DEVNULL)

    def say(self, pcm):
        """Begins to speak into the microphone, in real time."""
        (self._folder / "said.pcm").write_bytes(pcm)
        self._run("paplay", "--device=room", *_RAW, self._folder / "said.pcm")

    def record_speaker(self):
        """Returns a function that gives all that the speaker has played since."""
        path = self._folder / "played.pcm"
        self._run("parec", "--device=speaker.monitor", *_RAW, path)
        return lambda: (pcm := path.read_bytes())[: len(pcm) // 2 * 2]

    def echo(self):
        """From now on the microphone picks up the speaker, a little late."""
        route = ("source=speaker.monitor", "sink=room", "latency_msec=100", "max_latency_msec=150")
        command = ("pactl", "load-module", "module-loopback", *route)
        subprocess.run(command, env=os.environ | self.env, check=True, capture_output=True)

    def _run(self, *command, **streams):
        process = subprocess.Popen(command, env=os.environ | self.env, **streams)
        self._stack.enter_context(process)
        self._stack.callback(process.kill)
        return process


@contextmanager
def sound_card():
    """`env` points a process at it. Where it cannot be had the test is skipped, but not in CI."""
    if not (all(map(shutil.which, ("pulseaudio", "paplay"))) and find_library("portaudio")):
        missing(f"The virtual sound card needs Debian's {PACKAGES}.")
    with ExitStack() as stack:
        # Not pytest's folder, whose path can be too long for a socket.
        card = SoundCard(Path(stack.enter_context(tempfile.TemporaryDirectory())), stack)
        card.start()
        yield card

"""Downloads and converts the models, which the first test to need each would otherwise wait for."""

from tests.support.embeddings import encoder
from tests.support.speech import speak, transcriber, voice

if __name__ == "__main__":
    transcriber()
    voice()
    speak("Hello.")
    encoder()

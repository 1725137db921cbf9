"""Turns OpenAI's published Whisper weights into an int8 CTranslate2 model, without PyTorch."""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec
from numpy.typing import NDArray
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from inference.files import ModelFiles, loading

_SOURCES = ("config.json", "generation_config.json", "tokenizer.json", "model.safetensors")
_TIMESTAMP_STEP_S = 0.02


def convert(files: ModelFiles, repository: str, destination: Path) -> None:
    for filename in _SOURCES:
        source = files.fetch(repository, filename).parent
    with loading(source):
        spec = _specify(source)
        spec.validate()
        spec.optimize(quantization="int8")
    spec.save(str(destination))
    shutil.copyfile(source / "tokenizer.json", destination / "tokenizer.json")


def _specify(source: Path) -> Any:
    config = json.loads((source / "config.json").read_bytes())
    generation = json.loads((source / "generation_config.json").read_bytes())
    spec = WhisperSpec(
        config["encoder_layers"],
        config["encoder_attention_heads"],
        config["decoder_layers"],
        config["decoder_attention_heads"],
    )
    weights = _Weights(load_file(source / "model.safetensors"))
    weights.fill_encoder(spec.encoder)
    weights.fill_decoder(spec.decoder)
    spec.register_vocabulary(_vocabulary(source / "tokenizer.json", config["vocab_size"]))
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.alignment_heads = generation["alignment_heads"]
    spec.config.lang_ids = sorted(generation.get("lang_to_id", {}).values())
    return spec


def _vocabulary(tokenizer_file: Path, size: int) -> list[str]:
    ids = Tokenizer.from_file(str(tokenizer_file)).get_vocab()
    tokens = sorted(ids, key=ids.__getitem__)
    return tokens + [f"<|{step * _TIMESTAMP_STEP_S:.2f}|>" for step in range(size - len(tokens))]


class _Weights:
    def __init__(self, tensors: dict[str, NDArray[Any]]) -> None:
        self._tensors = {
            name.removeprefix("model."): tensor.astype(np.float32, copy=False)
            for name, tensor in tensors.items()
        }

    def fill_encoder(self, encoder: Any) -> None:
        self._linear(encoder.conv1, "encoder.conv1")
        self._linear(encoder.conv2, "encoder.conv2")
        self._stack(encoder, "encoder")

    def fill_decoder(self, decoder: Any) -> None:
        decoder.embeddings.weight = self._tensors["decoder.embed_tokens.weight"]
        decoder.projection.weight = decoder.embeddings.weight
        self._stack(decoder, "decoder")
        for index, layer in enumerate(decoder.layer):
            name = f"decoder.layers.{index}.encoder_attn"
            query, key_value, output = layer.attention.linear
            self._linear(query, f"{name}.q_proj")
            self._linear(key_value, f"{name}.k_proj", f"{name}.v_proj")
            self._linear(output, f"{name}.out_proj")
            self._norm(layer.attention.layer_norm, f"{name}_layer_norm")

    def _stack(self, stack: Any, prefix: str) -> None:
        stack.position_encodings.encodings = self._tensors[f"{prefix}.embed_positions.weight"]
        self._norm(stack.layer_norm, f"{prefix}.layer_norm")
        for index, layer in enumerate(stack.layer):
            name = f"{prefix}.layers.{index}"
            fused, output = layer.self_attention.linear
            self._linear(fused, *(f"{name}.self_attn.{part}_proj" for part in "qkv"))
            self._linear(output, f"{name}.self_attn.out_proj")
            self._norm(layer.self_attention.layer_norm, f"{name}.self_attn_layer_norm")
            self._linear(layer.ffn.linear_0, f"{name}.fc1")
            self._linear(layer.ffn.linear_1, f"{name}.fc2")
            self._norm(layer.ffn.layer_norm, f"{name}.final_layer_norm")

    def _linear(self, layer: Any, *names: str) -> None:
        """Fuses the named layers into one. Whisper's key projections have no bias."""
        weights = [self._tensors[f"{name}.weight"] for name in names]
        biases = [
            self._tensors.get(f"{name}.bias", np.zeros(len(weight), np.float32))
            for name, weight in zip(names, weights, strict=True)
        ]
        layer.weight, layer.bias = np.concatenate(weights), np.concatenate(biases)

    def _norm(self, layer: Any, name: str) -> None:
        layer.gamma, layer.beta = self._tensors[f"{name}.weight"], self._tensors[f"{name}.bias"]

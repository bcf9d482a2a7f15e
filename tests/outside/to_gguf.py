"""Downloads a SmolLM2 model and writes it for llama.cpp, in 8 bits. Runs in an environment of its own."""

import json
import sys
from pathlib import Path

import gguf
import ml_dtypes  # noqa: F401 - teaches numpy bfloat16
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file

model, target = sys.argv[1:]
config, tokenizer, chat = (
    json.loads(Path(hf_hub_download(model, f"{name}.json")).read_text("utf-8"))
    for name in ("config", "tokenizer", "tokenizer_config")
)
writer = gguf.GGUFWriter(target, "llama")
writer.add_block_count(config["num_hidden_layers"])
writer.add_context_length(config["max_position_embeddings"])
writer.add_embedding_length(config["hidden_size"])
writer.add_feed_forward_length(config["intermediate_size"])
writer.add_head_count(config["num_attention_heads"])
writer.add_head_count_kv(config["num_key_value_heads"])
writer.add_rope_freq_base(config["rope_theta"])
writer.add_layer_norm_rms_eps(config["rms_norm_eps"])

vocabulary, special = tokenizer["model"]["vocab"], {token["content"] for token in tokenizer["added_tokens"]}
tokens = sorted(vocabulary, key=vocabulary.get)
writer.add_tokenizer_model("gpt2")
writer.add_tokenizer_pre("smollm")
writer.add_token_list(tokens)
writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
writer.add_token_merges(
    [merge if isinstance(merge, str) else " ".join(merge) for merge in tokenizer["model"]["merges"]]
)
writer.add_bos_token_id(config["bos_token_id"])
writer.add_eos_token_id(config["eos_token_id"])
writer.add_add_bos_token(False)
writer.add_chat_template(chat["chat_template"])

names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
for name, weights in load_file(hf_hub_download(model, "model.safetensors")).items():
    weights, size = weights.astype("float32"), None
    if "q_proj" in name or "k_proj" in name:  # llama.cpp rotates neighbouring pairs, and transformers the two halves
        heads = config["num_attention_heads" if "q_proj" in name else "num_key_value_heads"]
        weights = weights.reshape(heads, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
    if weights.ndim == 2:
        weights = gguf.quantize(weights, size := gguf.GGMLQuantizationType.Q8_0)
    writer.add_tensor(names.get_name(name, [".weight"]), weights, raw_dtype=size)
writer.write_header_to_file()
writer.write_kv_data_to_file()
writer.write_tensors_to_file()

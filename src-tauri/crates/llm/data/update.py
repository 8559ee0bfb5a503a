"""Rewrites models.tsv from litellm's list of prices and context sizes.

    pip download --no-deps litellm
    python3 update.py litellm-*.whl
"""

import json
import pathlib
import re
import sys
import zipfile

PROVIDERS = {
    "anthropic": "anthropic",
    "dashscope": "qwen",
    "deepseek": "deepseek",
    "gemini": "gemini",
    "moonshot": "kimi",
    "openai": "openai",
    "openrouter": "openrouter",
    "zai": "glm",
}
PRICES = [
    "input_cost_per_token",
    "output_cost_per_token",
    "cache_read_input_token_cost",
    "cache_creation_input_token_cost",
]
# From genai-prices 0.4.2, until litellm lists them.
NEWER = {
    ("anthropic", "claude-opus-5-6"): "anthropic:claude-opus-5-6\t1000000\t\t4 20 0.2 5",
    ("anthropic", "claude-sonnet-5-6"): "anthropic:claude-sonnet-5-6\t1000000\t\t2 10 0.1 2.5",
}


def prices(entry, suffix=""):
    plain, output, read, write = (entry.get(name + suffix) for name in PRICES)
    if plain is None or output is None:
        return ""
    return " ".join(f"{price * 1e6:.6g}" for price in (plain, output, read or plain, write or plain))


def row(provider, name, entry):
    vision = {True: "yes", False: "no", None: ""}[entry.get("supports_vision")]
    cells = [f"{provider}:{name}", str(entry.get("max_input_tokens", "")), vision]
    # OpenRouter reports each request's cost itself.
    if provider != "openrouter":
        cells.append(prices(entry))
        for key in entry:
            if tier := re.fullmatch(r"input_cost_per_token(_above_(\d+)k_tokens)", key):
                cells += [tier[2] + "000", prices(entry, tier[1])]
    return "\t".join(cells).rstrip("\t")


wheel = pathlib.Path(sys.argv[1])
entries = json.loads(zipfile.ZipFile(wheel).read("litellm/model_prices_and_context_window_backup.json"))
rows = dict(NEWER)
for name, entry in entries.items():
    theirs = entry.get("litellm_provider")
    usable = entry.get("mode") in ("chat", "responses") and entry.get("supports_function_calling")
    if theirs in PROVIDERS and usable and not name.startswith("ft:"):
        name = name.removeprefix(theirs + "/")
        rows[theirs, name] = row(PROVIDERS[theirs], name, entry)
header = [
    f"# Written by update.py from litellm {wheel.name.split('-')[1]} (MIT licence, copyright Berri AI)",
    "# and genai-prices (MIT licence, copyright Pydantic Services Inc.).",
    "# model, context, sees images, USD a million tokens (in, out, cache read, cache write), long-prompt size, its prices",
]
pathlib.Path(__file__).with_name("models.tsv").write_text("\n".join(header + sorted(rows.values())) + "\n")

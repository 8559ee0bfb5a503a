#!/bin/sh
# Installs the hosts that Berth is measured against, once, and prints the folder that holds them.
set -eu
codex=0.177.4 opencode=1.19.5 dcode=0.1.88
folder=${XDG_CACHE_HOME:-$HOME/.cache}/berth-tests/hosts-$codex-$opencode-$dcode

if [ ! -e "$folder/complete" ]; then
    {
        echo "Installing Codex, OpenCode and dcode in $folder"
        rm -rf "$folder"
        mkdir -p "$folder/bin"
        npm install --prefix "$folder" --ignore-scripts --no-audit --no-fund --loglevel=error \
            "@openai/codex@$codex" "opencode-ai@$opencode"
        # The native programs, so that neither pays for its launcher's start of Node.
        ln -s "$folder"/node_modules/@openai/codex-linux-*/vendor/*/bin/codex "$folder/bin/codex"
        ln -s "$folder/node_modules/opencode-linux-$(node -p process.arch)/bin/opencode" "$folder/bin/opencode"

        if python3 -c 'import sys; sys.exit(sys.version_info < (3, 12))'; then
            python3 -m venv "$folder/python"
        elif command -v micromamba >/dev/null; then
            micromamba create --yes --quiet --prefix "$folder/python" --override-channels --channel conda-forge python=3.12 pip
        else
            echo "dcode needs Python 3.12 or later. Install that, or micromamba, which can fetch it."
            exit 1
        fi
        "$folder/python/bin/python" -m pip install --quiet --disable-pip-version-check "deepagents-code==$dcode"
        ln -s "$folder/python/bin/dcode" "$folder/bin/dcode"
        touch "$folder/complete"
    } >&2
fi
echo "$folder/bin"

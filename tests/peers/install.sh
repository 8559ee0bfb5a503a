#!/bin/sh
# Installs the third-party servers, once, and prints the folder that holds them. The folder is named after
# the lock files, so that checkouts share it and a changed lock gets a new one.
set -eu
here=$(dirname "$0")
key=$(cat "$here/package-lock.json" "$here/requirements.txt" | sha256sum | cut -c 1-16)
folder=${XDG_CACHE_HOME:-$HOME/.cache}/berth-tests/peers-$key

install_node() {
    mkdir -p "$folder/node/bin"
    if node -e 'process.exit(parseInt(process.versions.node) >= 22 ? 0 : 1)'; then
        ln -s "$(node -p process.execPath)" "$folder/node/bin/node"
    elif command -v micromamba >/dev/null; then
        rm -r "$folder/node"
        micromamba create --yes --quiet --prefix "$folder/node" --override-channels --channel conda-forge nodejs=24
    else
        echo "The MCP conformance suite needs Node 22 or later. Install that, or micromamba, which can fetch it."
        exit 1
    fi
}

mkdir -p "$(dirname "$folder")"
(
    flock 9
    if [ ! -e "$folder/complete" ]; then
        echo "Installing the third-party test servers in $folder"
        rm -rf "$folder"
        install_node
        cp "$here/package.json" "$here/package-lock.json" "$folder"
        (cd "$folder" && npm ci --ignore-scripts --no-audit --no-fund --loglevel=error)
        python3 -m venv "$folder/venv"
        "$folder/venv/bin/pip" install --quiet --disable-pip-version-check --requirement "$here/requirements.txt"
        touch "$folder/complete"
    fi
) 9>"$folder.lock" >&2
echo "$folder"

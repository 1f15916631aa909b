#!/bin/sh
# The plugin's hook. A plugin carries no binary, and Codex runs hooks without the login shell's PATH.
for workgate in "$(command -v workgate)" "$HOME/.local/bin/workgate" "$HOME/.cargo/bin/workgate" /opt/homebrew/bin/workgate; do
    if [ -x "$workgate" ]; then
        exec "$workgate" hook
    fi
done
echo '{"systemMessage":"The workgate plugin cannot find the workgate binary, so nothing is gated. Install it: run ./install.sh in a clone of the workgate repository."}'

#!/bin/sh
# Runs heartbeat straight from a clone, building it first where needed.
set -eu

root=$(dirname "$(dirname "$(readlink -f "$0")")")

if ! command -v node >/dev/null; then
  echo "heartbeat needs Node.js 20.20 or later, and there is no node on PATH." >&2
  exit 2
fi
# An installed package is already built, and has no prepare.js.
if [ -f "$root/scripts/prepare.js" ]; then
  node "$root/scripts/prepare.js"
fi
exec node "$root/bin/heartbeat.js" "$@"

#!/bin/sh
# Uses the workspace board straight from a clone. Takes the arguments of `heartbeat workspace`.
exec "$(dirname "$(readlink -f "$0")")/heartbeat.sh" workspace "$@"

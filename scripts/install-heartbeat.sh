#!/bin/sh
# Schedules heartbeat straight from a clone. Takes the options of `heartbeat install`.
exec "$(dirname "$(readlink -f "$0")")/heartbeat.sh" install "$@"

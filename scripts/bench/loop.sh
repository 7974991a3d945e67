#!/bin/sh
# The shell loop that heartbeat is compared with. Usage: loop.sh serial|parallel owner/repo...
set -eu
mode=$1
shift

call() {
  if [ "$mode" = parallel ]; then "$@" & else "$@"; fi
}

read_pulls() {
  numbers=$(gh pr list --repo "$1" --json number --jq '.[].number')
  for number in $numbers; do
    call gh api "repos/$1/pulls/$number/comments"
  done
  wait
}

for repo in "$@"; do
  call gh run list --repo "$repo" --limit 5
  call read_pulls "$repo"
done >/dev/null
wait

curl --silent --show-error --fail --data "chat_id=$TELEGRAM_CHAT_ID" --data text=done \
  "$TELEGRAM_API_URL/bot$TELEGRAM_BOT_TOKEN/sendMessage" >/dev/null

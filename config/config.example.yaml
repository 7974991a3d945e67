# yaml-language-server: $schema=config.schema.json
# Copy this to ~/.heartbeat/config.yaml, or let `heartbeat init` write one.
# Only `repos` is needed. The other values shown are the defaults; lines behind # are off until set.

repos:
  - acme/app # a name or a GitHub URL
  - "acme/ios-*" # a glob, which skips archived repositories and forks
  - "!acme/ios-old" # an exclusion

every: 30m # must divide an hour or a day; run `heartbeat install` after changing it
# pulse: 1m # look for news this often between beats; `heartbeat install` needs whole minutes
timeout: 10m # for a whole beat
remindAfter: 4h # this much silence with something serious open brings a reminder
# timezone: Europe/Oslo
# activeHours: "08:00-22:00"

ci:
  branches: [] # watched like the default branch, such as "release/*"
  recent: 24h # how long a failure on any other branch or tag counts
  ignoreBranches: ["release-please--*"]
  ignoreWorkflows: [] # by name or file name
  external: true # services other than GitHub Actions

pulls:
  drafts: true
  authors: [] # none listed means everyone; "@me" is the token's user
  ignoreAuthors: []
  ignoreLabels: []
  grace: 1h # how long work in progress may sit still before it sounds; 0s for at once
  # staleAfter: 7d

blockers:
  labels: [blocked]

# commands:
#   - { name: disk, run: ./disk-ok.sh, timeout: 30s }

channel: telegram # or ntfy, slack or discord; the address goes in secrets.env
# details: true # send log lines, comments and agents' commands; by default only to a private Telegram chat

telegram:
  report: always # or edit, or news
  listen: false # only for a bot that no other program reads
  # topic: 12

agents: # for the programs that `heartbeat connect` has set up
  waitingAfter: 2m # an agent that waits at a prompt this long is a blocker
  wake: true # wake an idle agent for its findings, which spends its tokens

# agentDir: ~/my-agent
# model: { command: claude, name: haiku, timeout: 90s, budgetUsd: 0.05, dailyCalls: 12 }

repos:
  - acme/*
commands:
  - name: disk
    run: echo nearly full; false

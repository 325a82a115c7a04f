suites:
  tool: {command: ./tool, prepare: rm -f out, pin: false, needs: [node], timeout: 500ms}
  micro:
    harness: |
      ./bench
    output: out.json
    format: go
    unit: ms
    better: higher
measure: {processes: 3, timeout: 2m, build_timeout: 1h, instructions: true}
gate:
  benchmarks: {'s/*': {time: 5%, size: off}}
  anchor: v1
aliases: {s/old: s/older, s/older: s/a}
webhooks:
  bot: {url_env: WICK_WEBHOOK_BOT, secret_env: WICK_WEBHOOK_KEY, format: slack, events: [error]}
history: {reference: auto, threshold: 2%, branch: main}
github: {label: slow, comment: true, sync: false, push_limit: 5, author: "a[bot]"}

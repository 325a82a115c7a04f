- benchmark: s/a
  amount: 12%
  reason: checks bounds
  date: 2026-01-31
- {benchmark: 's/*', metric: size, amount: any, reason: "a new\nfield"}

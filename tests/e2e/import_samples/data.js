window.BENCHMARK_DATA = {
  "lastUpdate": 1767323045000,
  "entries": {
    "Go": [
      {"commit": {"id": "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", "message": "First\n\nBody", "timestamp": "2026-01-01T02:00:00+02:00"},
       "date": 1767229200000, "tool": "go",
       "benches": [{"name": "parse", "value": 313.1, "unit": "ns/op\t 4 B/op"}]},
      {"commit": {"id": "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", "message": "First\n\nBody", "timestamp": "2026-01-01T02:00:00+02:00"},
       "date": 1767232800000, "tool": "go",
       "benches": [{"name": "parse", "value": 0.3, "unit": "us/op"}]}
    ],
    "Games": [
      {"commit": {"id": "bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb", "message": "Second", "timestamp": "2026-01-02T00:00:00Z"},
       "date": 1767323045000, "tool": "customBiggerIsBetter",
       "benches": [{"name": "parse", "value": 7, "unit": "points", "range": "± 1"}]}
    ]
  }
};

build: cc -O2 $WICK_CFLAGS bench.c codec.c $WICK_LIBS -o bench
overlay: [bench.c]
matrix:
  gcc-O2: {CC: gcc, CFLAGS: -O2}
suites:
  codecs: {worker: ./bench, inputs: [data]}
  tool: {command: ./tool big.json}
  micro: {harness: ./gb --benchmark_format=json}
measure:
  samples: 250
gate:
  threshold: 2%
  budget: 10m
  metrics: {size: 0%, instructions: 0.5%}
  benchmarks:
    'tool/*': 5%
    codecs/noisy: off
  anchor: {revision: 'v*', block: true, threshold: 5%}
aliases:
  codecs/read: codecs/parse

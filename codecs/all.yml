# This repository's wick.yml with every library, for `ci/start --all`.
build: CFLAGS=-O2 sh codecs/matrix/build.sh --all --require cjson,protobuf-c,msgpack-c,libxml2
suites:
  codecs:
    worker: ./matrix
  node:
    worker: node --single-threaded-gc codecs/node/json_worker.mjs ./matrix
    needs: node

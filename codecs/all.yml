# This repository's wick.yml with every library, for `ci/start --all`.
build: CFLAGS=-O2 sh codecs/matrix/build.sh --all --require cjson,protobuf-c,msgpack-c,libxml2
suites:
  codecs:
    worker: ./matrix
  node:
    # Given extra certificates, Node.js reads all that it has at every start, for 0.1 s.
    worker: env -u NODE_EXTRA_CA_CERTS node --single-threaded-gc codecs/node/json_worker.mjs ./matrix
    needs: node

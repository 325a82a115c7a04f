# wick's own benchmarks: the codec matrix (docs/codecs.md).
# Jansson, libcbor and FlatBuffers join in when they are installed.
# CFLAGS is here so that results record it; take it out to vary it in a `matrix`.
build: CFLAGS=-O2 sh codecs/matrix/build.sh --require cjson,protobuf-c,msgpack-c,libxml2
suites:
  codecs:
    worker: ./matrix
  node:
    # Given extra certificates, Node.js reads all that it has at every start, for 0.1 s.
    worker: env -u NODE_EXTRA_CA_CERTS node --single-threaded-gc codecs/node/json_worker.mjs ./matrix
    needs: node

// Loaded through $NODE_OPTIONS into every Node.js process of a harness, npm's too. It must stay
// cheap, and does nothing to one that is not vitest and does not use tinybench.
import fs from "node:fs";
import process from "node:process";

// Below vitest's main process, `task` is "run", "record", or the path of a recording.
const { WICK_RELAY: folder, WICK_VITEST: task } = process.env;
const [, main = ""] = process.argv;
const script = fs.existsSync(main) ? fs.realpathSync(main) : "";

if (folder && task) {
  const { record, replay } = await import("./wick_replay.mjs");
  if (process.env.WICK_VITEST_FIXTURE) (await import("./wick_vitest.mjs")).awaitFixture();
  if (task === "record" && process.send) record();
  else if (task.startsWith("/")) replay(task);
} else if (folder && script.endsWith("/vitest/vitest.mjs")) {
  (await import("./wick_vitest.mjs")).joinCommandLine(script);
} else if (folder) {
  (await import("./wick_tinybench.mjs")).awaitBench(folder);
}

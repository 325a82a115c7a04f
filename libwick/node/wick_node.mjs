// Loaded through $NODE_OPTIONS into every Node.js process of a harness, npm's too. It must stay
// cheap, and does nothing to one that is not vitest and does not use tinybench.
import fs from "node:fs";
import process from "node:process";

const folder = process.env.WICK_RELAY;
const [, main = ""] = process.argv;
const script = fs.existsSync(main) ? fs.realpathSync(main) : "";

if (folder && script.endsWith("/vitest/vitest.mjs")) {
  (await import("./wick_vitest.mjs")).joinCommandLine(script);
} else if (folder) {
  (await import("./wick_tinybench.mjs")).awaitBench(folder);
}

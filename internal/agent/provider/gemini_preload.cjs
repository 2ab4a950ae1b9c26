// Node loads this before Gemini CLI, to make two changes for which the CLI has no setting.
const fs = require("node:fs");
const net = require("node:net");
const path = require("node:path");

// The programs that the agent starts get the user's own options.
const options = process.env.NODE_OPTIONS.replace(/ ?--require "(?:[^"\\]|\\.)*preload\.cjs"$/, "");
if (options) {
  process.env.NODE_OPTIONS = options;
} else {
  delete process.env.NODE_OPTIONS;
}

// The CLI takes instructions from the GEMINI.md of every folder that it may read, so a change could instruct its
// reviewer. It looks for those files with access(), which its tools do not need to read one.
const access = fs.promises.access;
const usersOwn = process.env.GEMINI_CLI_HOME + path.sep;

fs.promises.access = async function (file, ...rest) {
  const name = String(file);
  if (path.basename(name) === "GEMINI.md" && !name.startsWith(usersOwn)) {
    throw Object.assign(new Error(`${name} is not loaded as instructions`), { code: "ENOENT" });
  }
  return access.call(this, file, ...rest);
};

// The CLI prints nothing while its model thinks or a command runs. Data that arrives from the API or from a command
// adds an empty line to stderr, so that synod sees no stall.
const intervalMs = 1000;
const push = net.Socket.prototype.push;
let lastBeat = 0;

net.Socket.prototype.push = function (chunk, ...rest) {
  if (chunk && Date.now() - lastBeat >= intervalMs) {
    lastBeat = Date.now();
    try {
      fs.writeSync(2, "\n");
    } catch {
      // A full disk is no reason to lose the answer.
    }
  }
  return push.call(this, chunk, ...rest);
};

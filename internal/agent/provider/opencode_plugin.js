// An OpenCode plugin. `opencode run` prints nothing while an answer streams or while it waits to try again,
// so this tells synod of both, on stderr.
import { writeSync } from "node:fs";

const heartbeatMs = 1000;
const maxBody = 2000;
let lastBeat = 0;
// The API's last refusal, of which the event for a retry has only the message.
let refusal = {};

function print(line) {
  try {
    writeSync(2, line + "\n");
  } catch {
    // A full disk is no reason to lose the answer.
  }
}

function heartbeat() {
  if (Date.now() - lastBeat >= heartbeatMs) {
    lastBeat = Date.now();
    print("");
  }
}

// No event tells of a tool call's arguments as they stream, and those can be a whole file.
function watchResponses() {
  const original = globalThis.fetch;
  async function watched(...args) {
    refusal = {};
    const response = await original(...args);
    if (!response.ok) {
      const body = await response.clone().text().catch(() => "");
      refusal = { status: response.status, body: body.slice(0, maxBody) };
      return response;
    }
    if (!response.body || !response.headers.get("content-type")?.includes("stream")) {
      return response;
    }
    const beating = new TransformStream({
      transform(chunk, controller) {
        heartbeat();
        controller.enqueue(chunk);
      },
    });
    return new Response(response.body.pipeThrough(beating), response);
  }
  globalThis.fetch = Object.assign(watched, original);
}

export const Synod = async (_, options) => {
  // The CLI has found its config by now. The agent's commands, such as git, need the user's.
  if (options.configHome) {
    process.env.XDG_CONFIG_HOME = options.configHome;
  } else {
    delete process.env.XDG_CONFIG_HOME;
  }
  watchResponses();
  return {
    async event({ event }) {
      const status = event.type === "session.status" ? event.properties.status : {};
      if (status.type === "retry") {
        print("synod-retry " + JSON.stringify({ ...refusal, message: status.message, next: Math.round(status.next) }));
      } else if (event.type.startsWith("message.part.")) {
        heartbeat();
      }
    },
  };
};

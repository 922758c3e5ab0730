// Written by `brain install openclaw`. Adds the briefing to the agent's bootstrap files.
import { execFile } from "node:child_process";

const { hook, root, agent } = SETTINGS;

export default async function handler({ context, sessionKey = "" }) {
  if ((context.agentId ?? sessionKey.split(":")[1]) !== agent) return;
  const key = context.sessionKey ?? sessionKey;
  // As with MEMORY.md, what is known of the user stays out of subagents, jobs and group chats.
  const shared = /:(subagent|cron|group|channel):/.test(key);
  const content = await briefing({
    hook_event_name: shared ? "shared-bootstrap" : "bootstrap",
    session_id: context.sessionId ?? key,
    cwd: context.workspaceDir,
  });
  // Subagents and jobs are given only the files of this name.
  const name = shared ? "AGENTS.md" : "BRAIN.md";
  if (content) context.bootstrapFiles.push({ name, path: `${root}/BRAIN.md`, missing: false, content });
}

function briefing(payload) {
  const options = { env: { ...process.env, BRAIN_ROOT: root }, timeout: 20_000 };
  return new Promise((resolve) => {
    const child = execFile(hook, ["openclaw"], options, (_error, output) => {
      try {
        resolve(JSON.parse(output).context);
      } catch {
        resolve("");
      }
    });
    child.stdin.on("error", () => {}).end(JSON.stringify(payload));
  });
}

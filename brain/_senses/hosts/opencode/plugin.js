// Written by plainbrain. It passes OpenCode's events to brain-hook, and acts on the answers.
import { execFile } from "node:child_process";

const COMMAND = [];

export const Plainbrain = async ({ client, directory }) => {
  const parents = new Map(); // The session that started each subagent.
  const briefings = new Map(); // Each session's briefing, which goes into every request.

  // Whatever goes wrong, even a brain-hook that is gone, the answer is empty and blocks nothing.
  const ask = (event, id, fields = {}) =>
    new Promise((resolve) => {
      const who = parents.has(id) ? { session_id: parents.get(id), agent_id: id } : { session_id: id };
      const child = execFile(COMMAND[0], COMMAND.slice(1), { timeout: 20_000 }, (_, output) => {
        try {
          resolve(JSON.parse(output));
        } catch {
          resolve({});
        }
      });
      child.stdin.on("error", () => {});
      child.stdin.end(JSON.stringify({ hook_event_name: event, cwd: directory, ...who, ...fields }));
    }).catch(() => ({}));

  const start = async (id) => {
    // "clear", since a session that is resumed in a new process no longer has its briefing.
    const answer = await ask(parents.has(id) ? "SubagentStart" : "SessionStart", id, { source: "clear" });
    if (answer.notice) client.tui.showToast({ body: { message: answer.notice, variant: "info" } }).catch(() => {});
    return answer.context;
  };
  const briefingOf = (id) => briefings.get(id) ?? briefings.set(id, start(id)).get(id);
  const call = (input, args) => ({ tool_name: input.tool, tool_use_id: input.callID, tool_input: args });

  return {
    event: async ({ event }) => {
      const session = event.properties?.info;
      if (event.type === "session.created" && session?.parentID) parents.set(session.id, session.parentID);
    },
    "chat.message": async ({ sessionID }, { message, parts }) => {
      await briefingOf(sessionID);
      const prompt = parts.filter((part) => part.type === "text" && !part.synthetic).map((part) => part.text);
      const answer = await ask("UserPromptSubmit", sessionID, { prompt: prompt.join("\n"), turn: message.id });
      if (!answer.context) return;
      // Beside the prompt, since a change to the system's part would empty the provider's cache.
      const id = `${parts.at(-1).id}b`;
      parts.push({ id, sessionID, messageID: message.id, type: "text", text: answer.context, synthetic: true });
    },
    "experimental.chat.system.transform": async ({ sessionID }, output) => {
      const briefing = sessionID && (await briefingOf(sessionID));
      if (briefing) output.system.push(briefing);
    },
    "tool.execute.before": async (input, { args }) => {
      if (input.tool !== "bash") return;
      const answer = await ask("PreToolUse", input.sessionID, call(input, args));
      if (answer.refusal) throw new Error(answer.refusal);
      if (answer.command) args.command = answer.command; // In place: a new object would not be run.
    },
    "tool.execute.after": async (input, result) => {
      if (input.tool !== "bash") return;
      const outcome = { output: result.output, exit_code: result.metadata?.exit };
      const answer = await ask("PostToolUse", input.sessionID, { ...call(input, input.args), ...outcome });
      if (answer.context) result.output += `\n\n${answer.context}`;
    },
    dispose: async () => {
      for (const id of briefings.keys()) if (!parents.has(id)) await ask("SessionEnd", id);
    },
  };
};

// The workgate plugin. `workgate init` writes this file, and `workgate uninstall` removes it.

import type { Plugin } from "@opencode/plugin";
import type { Hooks, PluginInput } from "@opencode-ai/plugin";
import { Gate, type Origin, type Teller, type ToolCall } from "./gate.ts";

/** How each version says that the person or a rule turned a call down, so that it never ran. */
const TURNED_DOWN = /^Permission\.|^The user (rejected permission|has specified a rule)/;
const LAST_REPORT_MS = 1000;

/** Each subagent is a session too. */
class Gates extends Map<string, Gate> {
  constructor(
    private readonly origin: (id: string) => Promise<Origin>,
    private readonly tellPerson: Teller,
  ) {
    super();
  }

  of(id: string): Gate {
    const gate = this.get(id) ?? new Gate("opencode", () => this.origin(id), this.tellPerson);
    this.set(id, gate);
    return gate;
  }

  async end(): Promise<void> {
    await Promise.all([...this.values()].map((gate) => gate.end()));
  }
}

/** Version 2. */
async function setup(context: Plugin.Context): Promise<Plugin.Cleanup | undefined> {
  // Version 1 calls this too, with much less.
  if (!context.tool?.hook) return;
  const origin = async (sessionID: string): Promise<Origin> => {
    const { parentID, location, model } = await context.session.get({ sessionID });
    return { session_id: sessionID, parent_agent_id: parentID, cwd: location.directory, model: model?.id };
  };
  const gates = new Gates(origin, (text) => console.error(text));
  // A script's inner calls all have the script's id, so the gate must tell them apart by their text.
  const scripts = new Set<string>();
  const callOf = ({ tool, input, id }: { tool: string; input: unknown; id: string }): ToolCall => ({
    tool_name: tool,
    tool_input: input,
    tool_use_id: scripts.has(id) ? undefined : id,
  });

  await context.session.hook("prompt", async ({ sessionID, prompt }) => {
    const text = await gates.of(sessionID).prompt(prompt.text);
    if (text) await context.session.synthetic({ sessionID, text, resume: false }).catch(console.error);
  });
  await context.session.hook("compaction", ({ sessionID }) => gates.of(sessionID).compacted());

  await context.tool.hook("execute.before", async (event) => {
    const refusal = await gates.of(event.sessionID).before(callOf(event));
    if (refusal) throw new Error(refusal);
    if (event.tool === "execute") scripts.add(event.id);
  });

  await context.tool.hook("execute.after", async (event) => {
    if (event.tool === "execute") scripts.delete(event.id);
    const gate = gates.of(event.sessionID);
    if (event.status === "error" && TURNED_DOWN.test(Object(event.error.error)._tag)) return gate.denied(callOf(event));
    await gate.after(callOf(event));
    if (event.status === "error" || scripts.has(event.id) || !event.result.content) return;
    const text = gate.takeUnsaid();
    if (!text) return;
    const { content } = event.result;
    const parts = typeof content === "string" ? [{ type: "text", text: content } as const] : content;
    event.result = { ...event.result, content: [...parts, { type: "text", text }] };
  });

  // No hook follows a call that Esc has stopped.
  const unsubscribe = new AbortController();
  const follow = async () => {
    for await (const event of context.event.subscribe({ signal: unsubscribe.signal })) {
      if (event.type === "session.execution.interrupted") await gates.get(event.data.sessionID)?.interrupt();
    }
  };
  follow().catch(() => undefined);

  return () => {
    unsubscribe.abort();
    return gates.end();
  };
}

/** Version 1. */
async function server({ client, directory }: PluginInput): Promise<Hooks> {
  const origin = async (id: string): Promise<Origin> => {
    const { data } = await client.session.get({ path: { id } });
    return { session_id: id, parent_agent_id: data?.parentID, cwd: directory };
  };
  const gates = new Gates(origin, (message, variant) => client.tui.showToast({ body: { message, variant } }));
  const running = new Map<string, ToolCall>();
  const reports = new Set<Promise<void>>();
  const finish = async (session: string, id: string, how: "after" | "denied" = "after") => {
    const call = running.get(id);
    if (!call) return;
    const report = gates.of(session)[how](call);
    running.delete(id);
    reports.add(report);
    await report;
    reports.delete(report);
  };
  // After Esc, a session is idle a moment before its call is reported.
  const endTurn = async (session: string) => {
    if (running.size > 0) await new Promise((resolve) => setTimeout(resolve, LAST_REPORT_MS));
    await Promise.all(reports);
    await gates.of(session).endTurn();
  };

  return {
    "chat.message": async ({ sessionID }, { message, parts }) => {
      const text = await gates.of(sessionID).prompt(message.id);
      const id = `${parts.at(-1)?.id ?? `prt_${message.id}`}-workgate`;
      if (text) parts.push({ type: "text", text, synthetic: true, id, sessionID, messageID: message.id });
    },
    "tool.execute.before": async ({ tool, sessionID, callID }, { args }) => {
      const call = { tool_name: tool, tool_input: args, tool_use_id: callID };
      const refusal = await gates.of(sessionID).before(call);
      if (refusal) throw new Error(refusal);
      running.set(callID, call);
    },
    "tool.execute.after": async ({ sessionID, callID }, result) => {
      await finish(sessionID, callID);
      // An MCP tool's result has another shape.
      const text = typeof result?.output === "string" && gates.of(sessionID).takeUnsaid();
      if (text) result.output += `\n\n${text}`;
    },
    "shell.env": async ({ sessionID }, { env }) => {
      if (sessionID) env.OPENCODE_SESSION_ID = sessionID;
    },
    event: async ({ event }) => {
      if (event.type === "session.compacted") gates.of(event.properties.sessionID).compacted();
      if (event.type === "session.idle") void endTurn(event.properties.sessionID);
      // A tool that fails gets no hook afterwards.
      const part = event.type === "message.part.updated" ? event.properties.part : undefined;
      if (part?.type !== "tool" || part.state.status !== "error") return;
      await finish(part.sessionID, part.callID, TURNED_DOWN.test(part.state.error) ? "denied" : "after");
    },
    dispose: () => gates.end(),
  };
}

export default { id: "workgate", setup, server };

// The workgate plugin. `workgate init` writes this file, and `workgate uninstall` removes it.

import type { ExtensionAPI, ExtensionContext, ToolCallEvent, ToolResultEvent } from "@earendil-works/pi-coding-agent";
import { Gate, type Teller, type ToolCall } from "./gate.ts";

export default function (pi: ExtensionAPI): void {
  let latest: ExtensionContext;
  const origin = async () => ({
    session_id: latest.sessionManager.getSessionId(),
    cwd: latest.cwd,
    transcript_path: latest.sessionManager.getSessionFile(),
    model: latest.model?.id,
  });
  const tellPerson: Teller = (text, level) => (latest.hasUI ? latest.ui.notify(text, level) : console.error(text));
  // Pi loads the plugin afresh for each session.
  const gate = new Gate("pi", origin, tellPerson);

  pi.on("before_agent_start", async (event, context) => {
    latest = context;
    // Before 1.2 there is no such field, and every run begins with a prompt.
    if (event.messageType === "custom") return;
    const content = await gate.prompt(event.prompt);
    return content ? { message: { customType: "workgate", content, display: false } } : undefined;
  });

  pi.on("tool_call", async (event, context) => {
    latest = context;
    const reason = await gate.before(callOf(event));
    return reason ? { block: true, reason } : undefined;
  });

  pi.on("tool_result", async (event, context) => {
    latest = context;
    await gate.after(callOf(event));
    // An inner call's result goes to a script, and not to the agent.
    const text = event.parentToolCallId ? "" : gate.takeUnsaid();
    if (!text) return;
    return { content: [...event.content, { type: "text", text }], structuredContent: event.structuredContent };
  });

  pi.on("agent_end", async (_, context) => {
    latest = context;
    await gate.endTurn();
  });

  pi.on("session_compact", () => gate.compacted());

  pi.on("session_shutdown", async (event, context) => {
    latest = context;
    if (event.reason !== "reload") await gate.end();
  });
}

function callOf(event: ToolCallEvent | ToolResultEvent): ToolCall {
  return { tool_name: event.toolName, tool_input: event.input, tool_use_id: event.toolCallId };
}

// Passes events to the workgate binary, which decides everything. `workgate init` puts this file inside each plugin.
// These harnesses take any exception for a refusal, so nothing here throws: a fault is a warning, and the call goes on.

import { execFile } from "node:child_process";

const PROGRAM = "workgate";
const TIMEOUT_MS = 10_000;

/** Where an event comes from, in the payload's own words. */
export interface Origin {
  session_id: string;
  cwd: string;
  parent_agent_id?: string;
  transcript_path?: string;
  model?: string;
}

export interface ToolCall {
  tool_name: string;
  tool_input: unknown;
  tool_use_id?: string;
}

export type Teller = (text: string, level: "info" | "warning") => unknown;

interface Answer {
  systemMessage?: string;
  hookSpecificOutput?: { permissionDecisionReason?: string; additionalContext?: string };
}

/** One session's way to the gate. */
export class Gate {
  /** Words for the agent, which wait for the next prompt or tool result. */
  private unsaid: string[] = [];
  private isBriefed = false;
  private hasWarned = false;

  constructor(
    private readonly harness: string,
    private readonly origin: () => Promise<Origin>,
    private readonly tellPerson: Teller,
  ) {}

  /** Returns what to tell the agent. */
  async prompt(prompt: string): Promise<string> {
    await this.brief();
    await this.send("UserPromptSubmit", { prompt });
    return this.takeUnsaid();
  }

  /** Returns the refusal, if there is one. */
  async before(call: ToolCall): Promise<string | undefined> {
    await this.brief();
    return this.send("PreToolUse", call);
  }

  async after(call: ToolCall): Promise<void> {
    await this.send("PostToolUse", call);
  }

  /** The person or a rule has turned the call down, so it never ran. */
  async denied(call: ToolCall): Promise<void> {
    await this.send("PermissionDenied", call);
  }

  async interrupt(): Promise<void> {
    await this.send("Interrupt", {});
  }

  async endTurn(): Promise<void> {
    await this.send("Stop", {});
  }

  async end(): Promise<void> {
    await this.send("SessionEnd", {});
  }

  /** A summary of the conversation may leave the briefing out. */
  compacted(): void {
    this.isBriefed = false;
  }

  takeUnsaid(): string {
    return this.unsaid.splice(0).join("\n");
  }

  private async brief(): Promise<void> {
    if (this.isBriefed) return;
    this.isBriefed = true;
    await this.send("SessionStart", {});
  }

  private async send(event: string, fields: object): Promise<string | undefined> {
    try {
      const { systemMessage, hookSpecificOutput: output } = await inTime(this.ask(event, fields));
      if (systemMessage) this.tell(systemMessage, event === "Stop" ? "info" : "warning");
      if (output?.additionalContext) this.unsaid.push(output.additionalContext);
      return output?.permissionDecisionReason;
    } catch (fault) {
      this.warn(fault);
      return undefined;
    }
  }

  private async ask(event: string, fields: object): Promise<Answer> {
    const head = { ...(await this.origin()), hook_event_name: event, timestamp: new Date().toISOString() };
    const payload = JSON.stringify({ ...head, ...fields });
    // An upgrade or a container can take the path away.
    const answer = await run(PROGRAM, this.harness, payload).catch((fault: NodeJS.ErrnoException) => {
      if (fault.code !== "ENOENT") throw fault;
      return run("workgate", this.harness, payload);
    });
    return JSON.parse(answer);
  }

  private warn(fault: unknown): void {
    if (this.hasWarned) return;
    this.hasWarned = true;
    const remedy = "To install it, run ./install.sh in a clone of its repository. To check it, run: workgate doctor";
    const warning = `workgate did not answer, so calls pass unchecked (${fault}). ${remedy}`;
    this.unsaid.push(warning);
    this.tell(warning, "warning");
  }

  private tell(...[text, level]: Parameters<Teller>): void {
    Promise.resolve()
      .then(() => this.tellPerson(text, level))
      .catch(() => undefined);
  }
}

function run(program: string, harness: string, payload: string): Promise<string> {
  return new Promise((resolve, reject) => {
    const options = { timeout: TIMEOUT_MS, killSignal: "SIGKILL", windowsHide: true } as const;
    const child = execFile(program, ["hook", harness], options, (fault, out) => (fault ? reject(fault) : resolve(out)));
    // The exit status tells of a program that stopped reading.
    child.stdin?.on("error", () => undefined).end(payload);
  });
}

function inTime<T>(work: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error(`it took over ${TIMEOUT_MS / 1000} s`)), TIMEOUT_MS);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

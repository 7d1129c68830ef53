import { formatAddress } from "@yuba/addresses";
import type { ExecutionGraph } from "@yuba/execgraph";
import type { Footer, Terminal } from "../terminal/terminal.js";
import { Countdown } from "./countdown.js";
import type { RootTurn, Task, TaskEvent } from "./view.js";
import { doing, formatElapsed, printable, subjectOf } from "./wording.js";

const FRAME_MS = 100;
const MOST_TASKS = 10;

/** Cuts from the middle, because both the module and the key tell instances apart. */
function shorten(text: string, width: number): string {
  if (text.length <= width) return text;
  const head = Math.max(0, Math.floor((width - 1) / 3));
  return `${text.slice(0, head)}…${text.slice(text.length - Math.max(0, width - 1 - head))}`;
}

/** The lines at the foot of a terminal: how much is done, what is running, and what the rest waits for. */
export class LiveArea implements Footer {
  readonly #terminal: Terminal;
  /** In the order in which they started, with the time of that. */
  readonly #running = new Map<Task, number>();
  #countdown: Countdown | undefined;
  /** Where many roots are worked on: the latest turn, and the roots that are having theirs. */
  #turn: RootTurn | undefined;
  readonly #roots = new Set<string>();
  #planned = 0;
  #began = 0;
  #clock: NodeJS.Timeout | undefined;

  constructor(terminal: Terminal) {
    this.#terminal = terminal;
  }

  follow(graph: ExecutionGraph): void {
    this.stop();
    this.#countdown = new Countdown(graph);
    this.#start();
  }

  turn(turn: RootTurn): void {
    this.#start();
    this.#turn = turn;
    if (turn.type === "root-started") this.#roots.add(turn.root);
    else this.#roots.delete(turn.root);
  }

  take(event: TaskEvent): void {
    const { task, type } = event;
    this.#start();
    if (type === "start") {
      this.#running.set(task, performance.now());
      this.#countdown?.start(task, formatAddress(task.address));
    } else if (type !== "output") {
      this.#running.delete(task);
      this.#countdown?.end(task, type === "complete");
      if (task.action === "plan") this.#planned++;
    }
  }

  /** The first frame comes after a moment, so a short run shows none. */
  #start(): void {
    if (this.#clock) return;
    this.#began = performance.now();
    this.#clock = setInterval(() => this.#terminal.setFooter(this), FRAME_MS).unref();
  }

  stop(): void {
    clearInterval(this.#clock);
    [this.#clock, this.#countdown, this.#planned] = [undefined, undefined, 0];
    this.#running.clear();
    this.#turn = undefined;
    this.#terminal.setFooter(undefined);
  }

  lines(columns: number, rows: number): string[] {
    const [width, now] = [columns - 1, performance.now()];
    const paint = this.#terminal.paint.bind(this.#terminal);
    const shown = this.#oldest(Math.max(0, Math.min(MOST_TASKS, rows - 7)));
    const longest = Math.max(0, ...shown.map(([task]) => subjectOf(task).length));
    const tasks = shown.map(([task, began]) => {
      const waiting = this.#countdown?.waitingFor(task) ?? 0;
      const time = formatElapsed(now - began).padStart(6);
      const room = Math.min(longest, width - (width >= 70 ? 42 : width >= 50 ? 26 : 9));
      const details =
        width >= 50
          ? `  ${doing(task).split(" ")[0]!.padEnd(12)}${time}${waiting > 0 && width >= 70 ? `  holds up ${waiting}` : ""}`
          : ` ${time}`;
      return `  ${shorten(subjectOf(task), room).padEnd(room)}${paint("dim", details)}`;
    });
    const rest = this.#rest(this.#running.size - shown.length).map((line) =>
      paint("dim", `  ${line.length > width - 2 ? `${line.slice(0, width - 3)}…` : line}`),
    );
    return ["", paint("bold", this.#heading(width, now).slice(0, width)), ...tasks, ...rest].slice(
      0,
      Math.max(0, rows - 1),
    );
  }

  #oldest(count: number): (readonly [Task, number])[] {
    const found: (readonly [Task, number])[] = [];
    for (const entry of this.#running) {
      if (found.length === count) break;
      found.push(entry);
    }
    return found;
  }

  #heading(width: number, now: number): string {
    const elapsed = formatElapsed(now - this.#began);
    if (this.#turn) {
      const { phase, done, total } = this.#turn;
      return `${phase === "plan" ? "Planning" : "Applying"}  ${done}/${total} roots done  ${elapsed}`;
    }
    if (!this.#countdown) return `Planning  ${this.#planned} done  ${elapsed}`;
    const { done, failed, total } = this.#countdown;
    const figures = `${done}/${total} done${failed ? `, ${failed} failed` : ""}  ${elapsed}`;
    const length = Math.min(30, width - figures.length - 13);
    const filled = Math.floor((length * done) / Math.max(1, total));
    return `Applying  ${length >= 8 ? `${"█".repeat(filled)}${"░".repeat(length - filled)}  ` : ""}${figures}`;
  }

  #rest(unshown: number): string[] {
    const lines = unshown > 0 ? [`and ${unshown} more running`] : [];
    if (this.#roots.size > 0) lines.push(`in ${printable([...this.#roots].join(", "))}`);
    if (!this.#countdown) return lines;
    const { ready, blocked, skipped } = this.#countdown;
    const [next] = ready;
    if (next !== undefined) lines.push(`${ready.size} ready to start, next ${this.#countdown.subject(next)}`);
    if (blocked > 0)
      lines.push(`${blocked} waiting for ${this.#running.size + ready.size > 0 ? "those above" : "earlier steps"}`);
    if (skipped > 0) lines.push(`${skipped} skipped after a failure`);
    return lines;
  }
}

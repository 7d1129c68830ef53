import type { Task, TaskEvent } from "./view.js";

const EVERY_MS = 10_000;

/** Calls back every ten seconds for each task that is still under way. */
export function reminders(remind: (task: Task, milliseconds: number) => void): (event: TaskEvent) => void {
  const timers = new Map<Task, NodeJS.Timeout>();
  return ({ type, task }) => {
    if (task.action === "plan") return;
    if (type === "start") {
      let elapsed = 0;
      timers.set(task, setInterval(() => remind(task, (elapsed += EVERY_MS)), EVERY_MS).unref());
    } else if (type !== "output") {
      clearInterval(timers.get(task));
      timers.delete(task);
    }
  };
}

import type { Task, TaskEvent } from "./view.js";

const [EVERY_MS, TICK_MS] = [10_000, 100];

/** Calls back every ten seconds for each task that is still under way. One timer serves them all. */
export function reminders(remind: (task: Task, milliseconds: number) => void): (event: TaskEvent) => void {
  const ages = new Map<Task, { readonly began: number; reminded: number }>();
  let timer: NodeJS.Timeout | undefined;
  const tick = (): void => {
    for (const [task, age] of ages)
      if (performance.now() - age.began >= age.reminded + EVERY_MS) remind(task, (age.reminded += EVERY_MS));
    if (ages.size > 0) return;
    clearInterval(timer);
    timer = undefined;
  };
  return ({ type, task }) => {
    if (task.action === "plan") return;
    if (type === "start") {
      ages.set(task, { began: performance.now(), reminded: 0 });
      timer ??= setInterval(tick, TICK_MS).unref();
    } else if (type !== "output") ages.delete(task);
  };
}

import { formatAddress } from "@yuba/addresses";
import type { Task, TaskEvent } from "./view.js";

/** Scripts match on these, so they are the words that OpenTofu's users know. */
const WORDS: Readonly<Record<Task["action"], readonly [doing: string, noun: string]>> = {
  plan: ["Planning", "Plan"],
  refresh: ["Refreshing state", "Refresh"],
  import: ["Importing", "Import"],
  read: ["Reading", "Read"],
  create: ["Creating", "Creation"],
  update: ["Modifying", "Modifications"],
  delete: ["Destroying", "Destruction"],
  forget: ["Forgetting", "Removal"],
  open: ["Opening", "Open"],
  renew: ["Renewing", "Renew"],
  close: ["Closing", "Close"],
  provision: ["Provisioning", "Provisioning"],
};

const LONGEST_ID = 80;

/** What providers and provisioners say must not be able to move the cursor or start a line of its own. */
export const printable = (text: string): string => text.replace(/(?!\t)\p{Cc}/gu, " ");

export function formatElapsed(milliseconds: number): string {
  const seconds = Math.round(milliseconds / 1000);
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  return `${hours ? `${hours}h` : ""}${hours || minutes ? `${minutes}m` : ""}${seconds % 60}s`;
}

export function subjectOf({ root, address, deposed }: Task): string {
  return (
    (root === undefined ? "" : `${printable(root)}: `) +
    formatAddress(address) +
    (deposed ? ` (deposed object ${deposed})` : "")
  );
}

export const doing = ({ action }: Task): string => WORDS[action][0].toLowerCase();

function idText(id: Task["id"]): string {
  if (!id?.value) return "";
  const { key, value } = id;
  return `${key}=${printable(value.length > LONGEST_ID ? `${value.slice(0, 38)}...${value.slice(-39)}` : value)}`;
}

const bracketed = (...parts: string[]): string => (parts.some(Boolean) ? ` [${parts.filter(Boolean).join(", ")}]` : "");

export function describeEvent(event: TaskEvent): string {
  const { task } = event;
  const [verb, noun] = WORDS[task.action];
  const subject = subjectOf(task);
  switch (event.type) {
    case "start":
      return `${subject}: ${verb}${task.provisioner ? ` with '${task.provisioner}'` : ""}...${bracketed(idText(task.id))}`;
    case "complete":
      return `${subject}: ${noun} complete after ${formatElapsed(event.milliseconds)}${bracketed(idText(event.id))}`;
    case "failed":
      return `${subject}: ${noun} errored after ${formatElapsed(event.milliseconds)}`;
    case "output":
      return `${subject} (${task.provisioner}): ${event.line.trimEnd()}`;
    case "postponed":
      return `${subject}: Deferred due to ${event.reason}`;
  }
}

export function describeReminder(task: Task, milliseconds: number): string {
  return `${subjectOf(task)}: Still ${doing(task)}...${bracketed(idText(task.id), `${formatElapsed(milliseconds)} elapsed`)}`;
}

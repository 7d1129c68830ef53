import { formatAddress, formatCallAddress } from "@yuba/addresses";
import { schemaKey, type Invocation, type Schemas } from "@yuba/plans";
import { nullValue, quoteString } from "@yuba/values";
import { diffResource } from "../diff/blocks.js";
import { pairOf, pathTree } from "../diff/pair.js";
import type { RenderOptions } from "../options.js";
import { Pen, TOP } from "../print/pen.js";
import { printDiff } from "../print/print.js";
import { wholeItem } from "./change.js";

/** When an action runs, in words that follow "invoked": ` after a.b is created`. Nothing if no change triggers it. */
export function occasionOf({ trigger }: Invocation, code = (text: string): string => text): string {
  if (!trigger) return "";
  const [when, change] = trigger.event.split("_");
  return ` ${when} ${code(formatAddress(trigger.resource))} is ${change}d`;
}

/** One run of an action as a plan shows it: a heading and its configuration. */
export function renderInvocation(invocation: Invocation, schemas: Schemas, options: RenderOptions): string {
  return printInvocation(invocation, schemas, new Pen(options));
}

export function printInvocation(invocation: Invocation, schemas: Schemas, pen: Pen): string {
  const { action, provider, config } = invocation;
  const schema = schemas.get(schemaKey(provider.source, { mode: "action", type: action.type }));
  const diff = diffResource(pairOf(wholeItem(nullValue(config.type)), wholeItem(config), pathTree([])), schema?.block);
  const heading = `${pen.paint.bold(`  # ${formatCallAddress(action)}`)} will be invoked${occasionOf(invocation)}`;
  return `${heading}\n    action ${quoteString(action.type)} ${quoteString(action.name)} ${printDiff(diff, TOP, pen)}\n`;
}

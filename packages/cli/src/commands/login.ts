import { spawn } from "node:child_process";
import { printable } from "@yuba/render";
import { engineFor } from "../engine.js";
import type { Invocation } from "../invocation.js";
import { ask, confirm } from "../terminal/prompts.js";

const OPENERS: Readonly<Record<string, readonly string[]>> = {
  darwin: ["open"],
  win32: ["rundll32", "url.dll,FileProtocolHandler"],
};

const describeStore = ({ kind, name }: { readonly kind: string; readonly name: string }): string =>
  kind === "file" ? `${name}, in plain text` : `the "${name}" credentials helper`;

function openBrowser({ terminal, io: { env } }: Invocation, url: string): void {
  terminal.print(`Open this page to go on, if no browser does:\n\n    ${printable(url)}\n`);
  // The address comes from the host, so only a web page's is handed to a program.
  if (!/^https?:\/\//.test(url)) return;
  const [program = "", ...args] = env.BROWSER ? [env.BROWSER] : (OPENERS[process.platform] ?? ["xdg-open"]);
  spawn(program, [...args, url], { env, stdio: "ignore", detached: true })
    .on("error", () => {})
    .unref();
}

export async function login(cli: Invocation): Promise<void> {
  const hostname = cli.operands[0]!;
  if (!cli.interactive)
    cli.misuse(
      "Login needs input",
      "To give a token without questions, set a TF_TOKEN_ variable or write a credentials block in the CLI configuration.",
    );
  const store = cli.need(
    await engineFor(cli).login(hostname, {
      signal: cli.takeSignal(),
      openBrowser: (url) => openBrowser(cli, url),
      confirm: (place) =>
        confirm(
          cli,
          "Do you want to go on?",
          `Yuba will ask ${hostname} for a token through your browser, and keep it in ${describeStore(place)}.`,
        ),
      askToken: async () => (await ask(cli, { title: `Token for ${hostname}:`, secret: true })) ?? "",
    }),
  );
  cli.view.note(`Success! The token for ${hostname} is kept in ${describeStore(store)}.`, "green");
}

export async function logout(cli: Invocation): Promise<void> {
  const hostname = cli.operands[0]!;
  const store = cli.need(await engineFor(cli).logout(hostname));
  cli.view.note(
    store
      ? `Removed the token for ${hostname} from ${store.name}. It has not been revoked.`
      : `No token for ${hostname} is kept.`,
  );
}

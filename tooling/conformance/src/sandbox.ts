import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { peersHome } from "./paths.js";

export type Files = readonly (readonly [name: string, content: string])[];

export interface Outcome {
  /** The exit code, the name of the signal that ended the program, or "timeout". */
  readonly exit: number | string;
  readonly stdout: string;
  readonly stderr: string;
  readonly seconds: number;
}

export interface Started {
  readonly child: ChildProcessWithoutNullStreams;
  readonly done: Promise<Outcome>;
  killGroup(): void;
}

interface StartOptions {
  readonly stdin?: string;
  /** In seconds; 120 by default. */
  readonly timeout?: number;
}

/** A working folder with its own HOME, whose `init` can reach only the local provider mirror. */
export class Sandbox {
  // The name is short because a provider's socket is made inside, and a socket's path has a limit.
  readonly root = realpathSync(mkdtempSync(join(tmpdir(), "yk-")));
  readonly dir = join(this.root, "work");
  readonly env: NodeJS.ProcessEnv = {
    PATH: process.env.PATH,
    HOME: join(this.root, "home"),
    TMPDIR: join(this.root, "tmp"),
    LANG: "C.UTF-8",
    CHECKPOINT_DISABLE: "1",
    AWS_EC2_METADATA_DISABLED: "true",
    TF_CLI_CONFIG_FILE: join(peersHome, "cli.tfrc"),
  };

  constructor(files: Files = []) {
    for (const name of ["work", "home", "tmp"]) mkdirSync(join(this.root, name));
    for (const [name, content] of files) this.write(name, content);
  }

  path(name: string): string {
    return join(this.dir, name);
  }

  write(name: string, content: string): void {
    mkdirSync(dirname(this.path(name)), { recursive: true });
    writeFileSync(this.path(name), content);
  }

  /** Starts a program in a process group of its own. */
  start(tool: string, args: readonly string[], { stdin = "", timeout = 120 }: StartOptions = {}): Started {
    const began = performance.now();
    const child = spawn(tool, args, { cwd: this.dir, env: this.env, detached: true });
    const killGroup = (): void => {
      try {
        if (child.pid) process.kill(-child.pid, "SIGKILL");
      } catch {
        // The group has already ended.
      }
    };
    let timedOut = false;
    const timer = setTimeout(() => {
      timedOut = true;
      killGroup();
    }, timeout * 1000);
    const out: Buffer[] = [];
    const err: Buffer[] = [];
    child.stdout.on("data", (chunk: Buffer) => out.push(chunk));
    child.stderr.on("data", (chunk: Buffer) => err.push(chunk));
    child.stdin.on("error", () => {}).end(stdin);
    const done = new Promise<Outcome>((settle, fail) => {
      child.on("error", fail).on("close", (code, signal) =>
        settle({
          exit: timedOut ? "timeout" : (code ?? String(signal)),
          stdout: Buffer.concat(out).toString(),
          stderr: Buffer.concat(err).toString(),
          seconds: (performance.now() - began) / 1000,
        }),
      );
    });
    return { child, done: done.finally(() => clearTimeout(timer)), killGroup };
  }

  run(tool: string, args: readonly string[], options?: StartOptions): Promise<Outcome> {
    return this.start(tool, args, options).done;
  }

  remove(): void {
    rmSync(this.root, { recursive: true, force: true, maxRetries: 3 });
  }
}

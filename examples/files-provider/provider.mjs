// A provider that manages files under one folder.
import { createHash } from "node:crypto";
import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { defineProvider, t } from "@yuba/provider-sdk";

const digest = (content) => createHash("sha256").update(content).digest("hex");

async function write({ path, content }, { client: locate }) {
  await mkdir(dirname(locate(path)), { recursive: true });
  await writeFile(locate(path), content);
  return { sha256: digest(content) };
}

export const files = defineProvider({
  settings: { root: t.string().default(".") },
  configure:
    ({ root }) =>
    (path) =>
      resolve(root, path),
}).resource("files_file", {
  attributes: {
    path: t.string().forcesReplacement(),
    content: t.string(),
    sha256: t.string().computed(),
  },
  create: write,
  update: (config, _prior, context) => write(config, context),
  async read({ path }, { client: locate }) {
    try {
      const content = await readFile(locate(path), "utf8");
      return { content, sha256: digest(content) };
    } catch (error) {
      if (error.code === "ENOENT") return null;
      throw error;
    }
  },
  delete: ({ path }, { client: locate }) => rm(locate(path), { force: true }),
  import: (path) => ({ path }),
});

import { DiagnosticError } from "@yuba/diagnostics";
import { describeFailure, percentDecoded } from "@yuba/net";
import { fail, failAs } from "../../failure.js";
import { fieldsOf, jsonOf, listOf, webUrl } from "../../net/http.js";
import type { InstallOptions } from "../../options.js";
import { archiveFormat, getArchive, parseUrl, type Getter } from "./getter.js";
import { saveObjects } from "./objects.js";

/** An archive, or every object under a prefix. */
export const getGcs: Getter = async (getting) => {
  const { http, options, into } = getting;
  const url = parseUrl(getting.url);
  const [, bucket, path] = /^\/storage\/v\d+\/([\w.-]+)\/(.+)$/.exec(url.pathname) ?? [];
  if (!bucket || !path || !url.hostname.endsWith(".googleapis.com")) {
    const detail = 'Write a Cloud Storage source as "gcs::https://www.googleapis.com/storage/v1/BUCKET/PATH".';
    failAs("invalid-input", "Invalid module source", detail);
  }
  const emulator = options.env.STORAGE_EMULATOR_HOST;
  const server = emulator ? emulator.replace(/^(?!https?:\/\/)/, "http://") : "https://storage.googleapis.com";
  const objects = new URL(`/storage/v1/b/${bucket}/o`, webUrl(server)).href;
  const { authorization } = emulator ? {} : await signIn(options);
  const save = (name: string, file: string, generation = ""): Promise<void> => {
    const query = new URLSearchParams({ alt: "media", ...(generation && { generation }) });
    return http.download(new URL(`${objects}/${encodeURIComponent(name)}?${query.toString()}`), file, {
      authorization,
    });
  };
  const [name, format] = [percentDecoded(path), archiveFormat(url)];
  if (format) return getArchive(getting, format, (file) => save(name, file, url.hash.slice(1)));

  const prefix = name.replace(/([^/])$/, "$1/");
  async function* names(): AsyncIterable<string> {
    for (const query = new URLSearchParams({ prefix }); ;) {
      const { items, nextPageToken } = jsonOf(
        await http.fetch(new URL(`${objects}?${query.toString()}`), { authorization }),
      );
      yield* listOf(items).map((item) => String(fieldsOf(item).name));
      if (typeof nextPageToken !== "string" || !nextPageToken) return;
      query.set("pageToken", nextPageToken);
    }
  }
  return saveObjects({ bucket, prefix, into }, names(), save);
};

async function signIn({ google, directory, homeDirectory, env }: InstallOptions): Promise<{ authorization?: string }> {
  if (!google)
    failAs(
      "invalid-call",
      "Cannot sign in to Google Cloud",
      'Give googleAccess from @yuba/backends as the "google" option.',
    );
  // The other variables name the accounts of a backend or a provider.
  const { GOOGLE_OAUTH_ACCESS_TOKEN, GOOGLE_APPLICATION_CREDENTIALS } = env;
  const others = Object.entries(env).filter(([name]) => !name.startsWith("GOOGLE_"));
  const own = { ...Object.fromEntries(others), GOOGLE_OAUTH_ACCESS_TOKEN, GOOGLE_APPLICATION_CREDENTIALS };
  try {
    return await google.headers("https://www.googleapis.com/auth/devstorage.read_only", {
      directory,
      homeDirectory,
      env: own,
    });
  } catch (thrown) {
    if (thrown instanceof DiagnosticError) throw thrown;
    return fail("Cannot sign in to Google Cloud", `${describeFailure(thrown)}.`);
  }
}

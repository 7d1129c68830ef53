import { createWriteStream } from "node:fs";
import type { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import type { S3ClientConfig } from "@aws-sdk/client-s3";
import { DiagnosticError } from "@yuba/diagnostics";
import { explainMissingSdk, percentDecoded, shownUrl } from "@yuba/net";
import { fail, failAs, messageOf } from "../../failure.js";
import { traced, webUrl } from "../../net/http.js";
import { archiveFormat, getArchive, parseUrl, type Getter, type Getting } from "./getter.js";
import { saveObjects } from "./objects.js";

interface S3Location {
  readonly bucket: string;
  readonly key: string;
  readonly region: string;
  /** Absent for Amazon's own. */
  readonly endpoint?: string;
}

/** An archive, or every object under a prefix. */
export const getS3: Getter = async (getting) => {
  const { options, into } = getting;
  const url = parseUrl(getting.url);
  const [location, format] = [locateInS3(url), archiveFormat(url)];
  const { bucket: Bucket, key } = location;
  const { S3Client, GetObjectCommand, paginateListObjectsV2 } = await loadSdk();
  const client = new S3Client(await clientSettings(url, location, getting));
  const save = async (Key: string, file: string, VersionId?: string): Promise<void> => {
    const { Body } = await client.send(new GetObjectCommand({ Bucket, Key, VersionId }), {
      abortSignal: options.signal,
    });
    await pipeline(Body as Readable, createWriteStream(file), { signal: options.signal });
  };
  const prefix = key.replace(/([^/])$/, "$1/");
  async function* names(): AsyncIterable<string> {
    const pages = paginateListObjectsV2({ client }, { Bucket, Prefix: prefix }, { abortSignal: options.signal });
    for await (const { Contents = [] } of pages) yield* Contents.flatMap(({ Key }) => Key ?? []);
  }
  const saveFolder = (): Promise<undefined> => saveObjects({ bucket: Bucket, prefix, into }, names(), save);
  const version = url.searchParams.get("version") || undefined;
  try {
    return await traced(
      options,
      { kind: "s3", method: "GET", url: shownUrl(webUrl(url.href.replace(/^s3:/, "https:"))) },
      () => (format ? getArchive(getting, format, (file) => save(key, file, version)) : saveFolder()),
    );
  } catch (thrown) {
    if (thrown instanceof DiagnosticError) throw thrown;
    return fail("Request failed", `"${key}" could not be read from the bucket ${Bucket}: ${messageOf(thrown)}.`);
  } finally {
    client.destroy();
  }
};

async function loadSdk(): Promise<typeof import("@aws-sdk/client-s3")> {
  try {
    // The SDK would tell Yuba's users, on every run, which Node.js its own future versions need.
    (await import("@aws-sdk/core/client")).state.warningEmitted = true;
    return await import("@aws-sdk/client-s3");
  } catch (thrown) {
    explainMissingSdk(thrown, "A module source in S3", ["@aws-sdk/client-s3@3", "@aws-sdk/core@3"]);
    throw thrown;
  }
}

export function locateInS3(url: URL): S3Location {
  const amazon = /^(?:(.+)\.)?s3(?:[.-]([^.]+))?\.amazonaws\.com(?:\.cn)?$/.exec(url.hostname);
  const [bucket, ...key] = [...(amazon?.[1] ? [amazon[1]] : []), ...percentDecoded(url.pathname).split("/").slice(1)];
  if (!bucket || key.length === 0)
    failAs("invalid-input", "Invalid module source", 'Write an S3 source as "s3::https://HOST/BUCKET/KEY".');
  const region = amazon?.[2] ?? (url.searchParams.get("region") || "us-east-1");
  const endpoint = `${url.protocol === "http:" ? "http" : "https"}://${url.host}`;
  return { bucket, key: key.join("/"), region, ...(!amazon && { endpoint }) };
}

async function clientSettings(url: URL, location: S3Location, { options, http }: Getting): Promise<S3ClientConfig> {
  const { env, cliConfig } = options;
  const asked = (name: string): string | undefined => url.searchParams.get(`aws_${name}`) || undefined;
  const [accessKeyId, secretAccessKey = "", sessionToken] = asked("access_key_id")
    ? [
        asked("access_key_id"),
        asked("access_key_secret")?.replaceAll(" ", "+"),
        asked("access_token")?.replaceAll(" ", "+"),
      ]
    : asked("profile")
      ? []
      : [env.AWS_ACCESS_KEY_ID, env.AWS_SECRET_ACCESS_KEY, env.AWS_SESSION_TOKEN];
  const endpoint = location.endpoint ?? (env.AWS_ENDPOINT_URL_S3 || env.AWS_ENDPOINT_URL || undefined);
  const agent = await http.client.agent();
  return {
    region: location.region,
    followRegionRedirects: true,
    maxAttempts: cliConfig.downloadRetries + 1,
    requestHandler: { httpAgent: agent, httpsAgent: agent, connectionTimeout: 30_000, socketTimeout: 60_000 },
    ...(endpoint && { endpoint, forcePathStyle: true }),
    ...(accessKeyId
      ? { credentials: { accessKeyId, secretAccessKey, sessionToken } }
      : { profile: asked("profile") ?? env.AWS_PROFILE }),
  };
}

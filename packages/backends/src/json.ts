import type { HttpReply } from "@yuba/net";

/** Nothing if the bytes are not JSON. The caller names the fields that it reads, all optional. */
export function jsonIn<T extends object>(bytes: Buffer): T | undefined {
  try {
    return Object(JSON.parse(bytes.toString())) as T;
  } catch {
    return undefined;
  }
}

export const succeeded = ({ status }: HttpReply): boolean => status >= 200 && status < 300;

/** The JSON of a reply that must have some. */
export function answerIn<T extends object>({ body }: HttpReply): T {
  const answer = jsonIn<T>(body);
  if (!answer) throw new Error("the server's answer is not JSON; check its address");
  return answer;
}

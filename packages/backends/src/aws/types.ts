import type { STSClientConfig } from "@aws-sdk/client-sts";

type Shared = "region" | "credentials" | "requestHandler" | "maxAttempts" | "retryMode";
export type ClientOptions = Pick<STSClientConfig, Shared | "useFipsEndpoint" | "useDualstackEndpoint"> & {
  endpoint?: string;
};

export interface Credentials {
  readonly accessKeyId: string;
  readonly secretAccessKey: string;
  readonly sessionToken?: string;
  readonly expiration?: Date;
}

import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import {
  ContainerSASPermissions,
  generateBlobSASQueryParameters,
  StorageSharedKeyCredential,
} from "@azure/storage-blob";
import { LockedError } from "@yuba/state";
import { Client } from "pg";
import { gcsPlace, httpPlace, httpStates } from "./loopback.js";
import { onServer } from "./opentofu.js";
import { AZURE_KEY, azurite, callAws, certificate, minio, moto, postgres, tunnel } from "./servers.js";
import { bytes, folder, lockInfo, open, serve, text } from "./support.js";

const storeOf = async (type, config, env?) => (await open(type, config, env)).store("default");

describe("http", () => {
  onServer("http", httpPlace, { workspaces: false });

  test("both sides' certificates are checked", async () => {
    const { cert, key } = certificate().pem;
    const { url: address } = await serve(httpStates(), { cert, key, ca: cert, requestCert: true });
    const client = { address, retry_max: 0, client_certificate_pem: cert, client_private_key_pem: key };
    await expect((await storeOf("http", client)).read()).rejects.toThrow("self-signed");
    await expect(
      (await storeOf("http", { address, retry_max: 0, client_ca_certificate_pem: cert })).read(),
    ).rejects.toThrow();
    expect(await text(await storeOf("http", { ...client, client_ca_certificate_pem: cert }))).toBe("nothing");
    expect(await text(await storeOf("http", { ...client, skip_cert_verification: true }))).toBe("nothing");
  });
});

describe("gcs", () => void onServer("gcs", gcsPlace));

describe("s3 on MinIO, with a lock file", () => {
  const place = onServer("s3", minio);

  test("a missing bucket and a wrong secret are errors, not an empty state", async () => {
    const { config, env } = place();
    await expect((await storeOf("s3", { ...config, bucket: "absent" }, env)).read()).rejects.toThrow(
      "bucket does not exist",
    );
    await expect((await storeOf("s3", config, { ...env, AWS_SECRET_ACCESS_KEY: "wrong" })).read()).rejects.toThrow(
      "signature",
    );
  });

  test("a profile's ca_bundle is trusted", async () => {
    const [{ config, env }, { paths, pem }, directory] = [place(), certificate(), folder()];
    const secure = { ...env, AWS_ENDPOINT_URL: (await serve(() => [200, "{}"], pem)).url, AWS_MAX_ATTEMPTS: "1" };
    const read = async () => text((await open("s3", config, secure, { directory })).store("default"));
    await expect(read()).rejects.toThrow("self-signed");
    mkdirSync(join(directory, ".aws"));
    writeFileSync(join(directory, ".aws/config"), `[default]\nca_bundle = ${paths.cert}\n`);
    expect(await read()).toBe("{}");
  });

  test("an empty workspace_key_prefix puts workspaces at the top", async () => {
    const { config, env } = place();
    const backend = await open("s3", { ...config, workspace_key_prefix: "" }, env);
    await backend.store("blue").write(bytes("{}"));
    expect(await backend.workspaces()).toEqual(["default", "blue"]);
    expect(await text(await storeOf("s3", { ...config, key: `blue/${config.key}` }, env))).toBe("{}");
  });
});

describe("s3 on moto, with DynamoDB and a role", () => {
  const place = onServer("s3", moto);

  test("a state that does not match its digest is refused, with the remedy", async () => {
    const { config, env } = place();
    const store = await storeOf("s3", config, env);
    await store.write(bytes("{}"));
    const Key = { LockID: { S: `states/${config.key}-md5` } };
    const { Item } = await callAws(env, "dynamodb", "DynamoDB_20120810.GetItem", { TableName: "locks", Key });
    expect(Item.Digest.S).toBe("99914b932bd37a50b983c5e7c90ae93b");
    await (await storeOf("s3", { ...config, dynamodb_table: null }, env)).write(bytes("[]"));
    await expect(store.read()).rejects.toThrow("d751713988987e9331980363e24189ce");
  });

  test("with both kinds of lock, losing the second gives back the first", async () => {
    const { config, env } = place();
    await (await storeOf("s3", config, env)).lock(lockInfo());
    await expect((await storeOf("s3", { ...config, use_lockfile: true }, env)).lock(lockInfo())).rejects.toBeInstanceOf(
      LockedError,
    );
    const info = lockInfo();
    expect(await (await storeOf("s3", { ...config, use_lockfile: true, dynamodb_table: null }, env)).lock(info)).toBe(
      info.ID,
    );
  });
});

describe("pg", () => {
  const place = onServer("pg", postgres, { lockOutlivesHolder: false });

  test("TLS is the default, and the certificate is checked when sslmode says so", async () => {
    const { config, authority } = place();
    const using = (query) => storeOf("pg", { conn_str: config.conn_str.replace("sslmode=disable", query) });
    for (const query of ["", `sslmode=verify-full&sslrootcert=${authority}`])
      expect(await text(await using(query))).toBe("nothing");
    await expect(using("sslmode=verify-ca")).rejects.toThrow("self-signed");
  });

  test("twenty workspaces, stored or new, are locked at once through one backend", async () => {
    const backend = await open("pg", place().config);
    const stores = Array.from({ length: 20 }, (_, index) => backend.store(`w${index}`));
    for (const store of stores.slice(10)) await store.write(bytes("{}"));
    expect(new Set(await Promise.all(stores.map((store) => store.lock(lockInfo())))).size).toBe(20);
  });

  test("a setting in conn_str reaches the server", async () => {
    const { config } = place();
    const conn_str = `${config.conn_str}&default_transaction_read_only=on`;
    await expect(open("pg", { ...config, conn_str })).rejects.toThrow("read-only transaction");
  });

  async function lockedThenCutOff() {
    const { config } = place();
    const [mine, theirs] = [await storeOf("pg", config), await storeOf("pg", config)];
    await mine.write(bytes("1"));
    await mine.lock(lockInfo());
    await mine.read();
    const admin = new Client(config.conn_str);
    await admin.connect();
    await admin.query("SELECT pg_terminate_backend(pid, 5000) FROM pg_locks WHERE locktype = 'advisory'");
    await admin.end();
    return [mine, theirs];
  }

  test("a lock that went with a broken connection is taken again", async () => {
    const [mine, theirs] = await lockedThenCutOff();
    await mine.write(bytes("2"));
    expect(await text(theirs)).toBe("2");
    await expect(theirs.lock(lockInfo())).rejects.toBeInstanceOf(LockedError);
  });

  test("what another run wrote meanwhile is not overwritten", async () => {
    const [mine, theirs] = await lockedThenCutOff();
    await theirs.write(bytes("3"));
    await expect(mine.write(bytes("2"))).rejects.toThrow("another run has used the state");
    expect(await text(theirs)).toBe("3");
  });
});

describe("azurerm on Azurite", () => {
  const place = onServer("azurerm", azurite);

  test("a SAS token signs in, and stays out of the store's id", async () => {
    const { config, env } = place();
    const grant = {
      containerName: "states",
      permissions: ContainerSASPermissions.parse("racwdl"),
      expiresOn: new Date(Date.now() + 3_600_000),
      version: "2020-12-06",
    };
    const sas_token = generateBlobSASQueryParameters(
      grant,
      new StorageSharedKeyCredential("team", AZURE_KEY),
    ).toString();
    const store = await storeOf("azurerm", { ...config, access_key: null, sas_token }, env);
    await store.write(bytes("{}"));
    expect([await text(store), store.id]).toEqual(["{}", `https://team.blob.azure.test/states/${config.key}`]);
  });

  test.each([
    ["a secret", "client_secret", () => ({ client_secret: "dummy" })],
    ["an OIDC token", "client_assertion", () => ({ use_oidc: true, oidc_token: "dummy" })],
    [
      "a certificate",
      "client_assertion",
      () => {
        const { cert, key } = certificate().paths;
        const archive = execFileSync("openssl", [
          "pkcs12",
          "-export",
          "-in",
          cert,
          "-inkey",
          key,
          "-passout",
          "pass:dummy",
        ]);
        return { client_certificate: archive.toString("base64"), client_certificate_password: "dummy" };
      },
    ],
  ])("%s signs in and looks up the account's key", async (_, field, login) => {
    const { config, env, requests } = place();
    const application = {
      tenant_id: "tenant",
      client_id: crypto.randomUUID(),
      subscription_id: "sub",
      resource_group_name: "group",
    };
    await (
      await storeOf("azurerm", { ...config, access_key: null, ...application, ...login() }, env)
    ).write(bytes("{}"));
    const [token, keys] = requests.slice(-2);
    expect(new URLSearchParams(String(token.body)).has(field)).toBe(true);
    expect(keys.url.pathname).toBe(
      "/subscriptions/sub/resourceGroups/group/providers/Microsoft.Storage/storageAccounts/team/listKeys",
    );
  });

  test.each([
    [
      "from-pipelines",
      {
        SYSTEM_OIDCREQUESTURI: "https://dev.azure.test/oidctoken",
        SYSTEM_ACCESSTOKEN: "t",
        AZURESUBSCRIPTION_SERVICE_CONNECTION_ID: "c",
      },
      "POST ?api-version=7.1&serviceConnectionId=c Bearer t",
    ],
    [
      "from-github",
      { ARM_OIDC_REQUEST_URL: "https://ci.azure.test/github?audience=own", ARM_OIDC_REQUEST_TOKEN: "t" },
      "GET ?audience=own Bearer t",
    ],
  ])("the token %s signs in", async (assertion, variables, asked) => {
    const { config, env, requests } = place();
    const application = {
      tenant_id: "tenant",
      client_id: crypto.randomUUID(),
      subscription_id: "s",
      resource_group_name: "g",
    };
    await storeOf("azurerm", { ...config, ...application, access_key: null, use_oidc: true }, { ...env, ...variables });
    const { method, url, headers } = requests.findLast(({ url }) => /oidctoken|github/.test(url.pathname));
    expect(`${method} ${url.search} ${headers.authorization}`).toBe(asked);
    expect(new URLSearchParams(String(requests.at(-2).body)).get("client_assertion")).toBe(assertion);
  });

  test.each([
    [{ customer_provided_key: Buffer.alloc(32).toString("base64") }, "x-ms-encryption-key-sha256", "HEAD PUT GET"],
    [{ encryption_scope: "team" }, "x-ms-encryption-scope", "PUT"],
  ])("%j goes with each request that needs it", async (encryption, header, methods) => {
    // Azurite ignores both, so the blob's host is led to a server that notes the headers.
    const { config, env } = place();
    const { paths, pem } = certificate();
    const answer = { suffixes: { storage: "azure.test" }, authentication: { audiences: ["a"] } };
    const server = await serve(() => [200, answer], pem);
    const blobs = await serve(
      ({ method }) => [method === "PUT" ? 201 : 200, "{}", { etag: "e", "content-length": 2 }],
      pem,
    );
    const own = { ...env, HTTPS_PROXY: await tunnel(() => blobs.port), SSL_CERT_FILE: paths.cert };
    const store = await storeOf(
      "azurerm",
      { ...config, ...encryption, metadata_host: `127.0.0.1:${server.port}` },
      own,
    );
    await store.write(bytes("{}"));
    await store.read();
    expect(blobs.requests.flatMap(({ method, headers }) => (headers[header] ? method : [])).join(" ")).toBe(methods);
  });

  test("snapshot keeps what each write replaces", async () => {
    const { config, env, container } = place();
    const store = await storeOf("azurerm", { ...config, snapshot: true }, env);
    for (const content of ["1", "22"]) await store.write(bytes(content));
    const sizes = [];
    for await (const blob of container.listBlobsFlat({ prefix: config.key, includeSnapshots: true }))
      sizes.push(blob.properties.contentLength);
    expect(sizes.sort()).toEqual([1, 2]);
  });

  test("a missing container and a wrong key are errors, not an empty state", async () => {
    const { config, env } = place();
    await expect((await storeOf("azurerm", { ...config, container_name: "absent" }, env)).read()).rejects.toThrow(
      "container does not exist",
    );
    await expect((await storeOf("azurerm", { ...config, access_key: "AAAA" }, env)).read()).rejects.toThrow(
      "authenticate",
    );
  });
});

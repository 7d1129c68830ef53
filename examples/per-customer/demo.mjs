// Starts the service, and deploys three customers at once.
import { once } from "node:events";
import { service } from "./service.mjs";

await once(service.listen(0, "127.0.0.1"), "listening");

async function ask(method, path) {
  const response = await fetch(`http://127.0.0.1:${service.address().port}/customers/${path}`, { method });
  console.log(method, path, response.status, await response.text());
}

await Promise.all([ask("PUT", "north"), ask("PUT", "south?replicas=3"), ask("PUT", "east?replicas=many")]);
await ask("PUT", "south?replicas=2");
await ask("DELETE", "north");
service.close();

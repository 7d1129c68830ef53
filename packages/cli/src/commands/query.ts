import { engineFor, runOptions } from "../engine.js";
import type { Invocation } from "../invocation.js";

export async function query(cli: Invocation): Promise<void> {
  const generateConfigOut = cli.flags.text("generate-config-out");
  const { signal, parallelism, providerParallelism } = runOptions(cli);
  const listings = cli.need(
    await engineFor(cli).query({ signal, parallelism, providerParallelism, generateConfigOut }),
  );
  for (const listing of listings) cli.view.listing?.(listing);
  if (generateConfigOut === undefined) return;
  const generated = listings.some(({ objects }) => objects.some((object) => object.generated));
  cli.view.note(
    generated
      ? `\nConfiguration was generated in ${generateConfigOut}. Review it, and then plan.`
      : `\nThere is nothing to import, so ${generateConfigOut} was not written.`,
  );
}

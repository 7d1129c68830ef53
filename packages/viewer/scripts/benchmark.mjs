// Times the page for a large plan, through the bundled CLI: node scripts/benchmark.mjs [CHANGES] [PATH/TO/yuba.js]
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { launchChromium } from "./chromium.cjs";

const [changes = "10000", cli = fileURLToPath(new URL("../../cli/bin/yuba.js", import.meta.url))] =
  process.argv.slice(2);
const directory = mkdtempSync(join(tmpdir(), "yuba-viewer-"));
const yuba = (...words) =>
  execFileSync(process.execPath, [cli, ...words], { cwd: directory, stdio: ["ignore", "ignore", "inherit"] });

async function median(work) {
  const times = [];
  for (let round = 0; round < 3; round++) {
    const start = performance.now();
    await work(round);
    times.push(performance.now() - start);
  }
  return `${Math.round(times.sort((a, b) => a - b)[1])} ms`;
}

mkdirSync(join(directory, "site"));
writeFileSync(
  join(directory, "main.tf"),
  `variable "image" {}
  module "site" {
    source = "./site"
    count  = ${changes / 100}
    image  = var.image
  }`,
);
writeFileSync(
  join(directory, "site/main.tf"),
  `variable "image" {}
  resource "terraform_data" "server" {
    count            = 50
    input            = { name = "server-\${count.index}", size = "medium" }
    triggers_replace = var.image
  }
  resource "terraform_data" "record" {
    count = 50
    input = terraform_data.server[count.index].id
  }`,
);

const browser = await launchChromium();
try {
  yuba("init");
  yuba("apply", "-auto-approve", "-var=image=1");
  yuba("plan", "-out=plan", "-var=image=2");
  console.log("yuba show PLAN:", await median(() => yuba("show", "plan")));
  console.log("yuba view -out PLAN:", await median(() => yuba("view", "-out=plan.html", "plan")));
  const file = join(directory, "plan.html");
  console.log(`size: ${(statSync(file).size / 1e6).toFixed(1)} MB`);

  const page = await browser.newPage();
  const painted = (action) => action.then(() => page.evaluate("new Promise(requestAnimationFrame)"));
  console.log("open:", await median(() => painted(page.goto(pathToFileURL(file).href))));
  console.log("search:", await median((round) => painted(page.fill("input", `record[${round}] known`))));
  await page.focus("#changes");
  await page.keyboard.press("3");
  console.log("next change, with its graph:", await median(() => painted(page.keyboard.press("j"))));
} finally {
  await browser.close();
  rmSync(directory, { recursive: true });
}

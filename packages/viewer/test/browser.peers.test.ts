import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { launchChromium } from "../scripts/chromium.cjs";
import { renderRootsPage, renderPage, servePage } from "../src/index.js";
import { MARKED_UP, MARKUP, SHOP, planned, wide } from "./plans.js";

const folder = mkdtempSync(join(tmpdir(), "yuba-viewer-"));
let browser, shop, page, complaints, requests;

beforeAll(async () => {
  browser = await launchChromium();
  shop = await renderPage(await planned(SHOP));
});
afterAll(async () => {
  await browser?.close();
  rmSync(folder, { recursive: true });
});
afterEach(async () => {
  await page?.close();
  expect(complaints).toEqual([]);
  expect(new Set(requests.map((url) => url.replace(/#.*/, ""))).size).toBe(1);
});

async function visit(url, options = {}) {
  page = await browser.newPage({ viewport: { width: 1280, height: 720 }, ...options });
  [complaints, requests] = [[], []];
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("console", (message) => complaints.push(message.text()));
  page.on("request", (request) => requests.push(request.url()));
  await page.goto(url);
}

function open(html, options = {}) {
  writeFileSync(join(folder, "plan.html"), html);
  return visit(pathToFileURL(join(folder, "plan.html")).href, options);
}

const texts = (selector) => page.locator(selector).allTextContents();
const listed = () => texts("#changes .address");
const selected = () => page.textContent("h2 .address");
async function press(...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

test("the served page shows counts, and the most dangerous change with its diff", async () => {
  const served = await servePage(shop);
  await visit(served.url).finally(served.close);
  expect(await texts(".chip")).toEqual(["−1 destroy", "±2 replace", "~2 update", "+2 create", "→1 move", "=1 output"]);
  expect(await selected()).toBe("terraform_data.legacy");
  expect(await page.textContent(".diff")).toContain("# terraform_data.legacy will be destroyed");
  expect(await page.textContent(".edit-delete")).toMatch(/- id += "/);
});

test("actions, modules and search narrow the list together", async () => {
  await open(shop);
  await page.click(".chip.replace");
  await page.click(".chip.create");
  expect(await listed()).toHaveLength(4);
  expect(await texts("#modules .row")).toEqual(["▾All modules4", 'service["api"]1', 'service["web"]1']);
  await page.getByRole("treeitem", { name: "web" }).click();
  expect(await listed()).toEqual(['module.service["web"].terraform_data.server']);
  await press("Escape");
  await page.fill("input", "SHOP:1.5 api");
  expect(await listed()).toEqual(['module.service["api"].terraform_data.server']);
  await page.fill("input", "nowhere");
  expect([await selected(), await page.getByRole("status").textContent()]).toEqual(["Nothing to show", "0 of 9"]);
});

test("a cause leads to its change, even one that the search hides", async () => {
  await open(shop);
  await page.fill("input", "api dns");
  expect(await page.textContent(".why")).toContain("var.image main.tf:1");
  await page.click(".why .link");
  expect(await selected()).toBe('module.service["api"].terraform_data.server');
  expect(await listed()).toHaveLength(9);
});

test("the keyboard reaches the list, the tree, the filters and the graphs", async () => {
  await open(shop);
  await press("/", "d", "n", "s", "Enter", "ArrowDown");
  expect(await selected()).toBe('module.service["web"].terraform_data.dns');
  await press("Escape", "End");
  expect(await selected()).toBe("output.names");
  await press("Home", "j", "j", "k");
  expect(await selected()).toBe('module.service["api"].terraform_data.server');
  await press("Shift+Tab", "Shift+Tab", "ArrowRight");
  expect(await listed()).toHaveLength(2);
  await press("ArrowLeft", "ArrowLeft");
  expect(await texts("#modules .row")).toEqual(["▸All modules9"]);
  await press("Shift+Tab", "Space");
  expect(await listed()).toEqual(["output.names"]);
  await press("Tab", "Tab", "Tab", "Tab", "ArrowLeft");
  expect(await page.textContent("figcaption")).toMatch(/What applying does.*whole graph/);
  await press("Tab", "Tab", "Tab", "Tab", "Tab", "Tab", "Enter");
  expect(await page.textContent(".node:focus title")).toContain(await selected());
  expect(await selected()).not.toBe("output.names");
});

test("reloading, Back and a link all return to the same view", async () => {
  await open(shop);
  const view = async () => [
    await selected(),
    await listed(),
    await page.inputValue("#list input"),
    await texts('[role="tab"][aria-selected="true"]'),
  ];
  const first = await view();
  await page.click(".chip.update");
  await page.getByRole("treeitem", { name: "web" }).click();
  await press("/", "d", "n", "s", "Enter", "2");
  const dns = 'module.service["web"].terraform_data.dns';
  const chosen = [dns, [dns], "dns", ["Dependencies"]];
  await page.reload();
  expect(await view()).toEqual(chosen);
  const link = page.url();
  for (let steps = 0; steps < 4; steps++) await page.goBack();
  expect(await view()).toEqual(first);
  await page.close();
  await visit(link);
  expect(await view()).toEqual(chosen);
});

test("a block in Dependencies leads to its change in the same module instance", async () => {
  await open(shop);
  await page.click('#changes [title*="web"][title$="dns"]');
  await press("2");
  await page.locator(".node", { hasText: "terraform_data.server" }).click();
  expect(await selected()).toBe('module.service["web"].terraform_data.server');
});

test("every node of a large graph can be reached, and the picture zooms and pans", async () => {
  await open(await renderPage(await planned(wide(80))));
  await press("3");
  await page.getByLabel("Find a node").fill("server[37]");
  await press("Enter");
  expect(await selected()).toBe("terraform_data.server[37]");
  await page.getByText("Draw more").click();
  expect(await page.locator(".node").count()).toBe(82);
  const picture = () => page.locator("svg").boundingBox();
  const before = await picture();
  await page.getByLabel("Zoom in").click();
  const zoomed = await picture();
  expect(zoomed.width).toBeGreaterThan(before.width);
  const frame = await page.locator(".picture").boundingBox();
  await page.mouse.move(frame.x + 50, frame.y + 50);
  await page.mouse.down();
  await page.mouse.move(frame.x + 50, frame.y + 150);
  await page.mouse.up();
  expect((await picture()).y).toBeGreaterThan(zoomed.y + 50);
  await page.getByText("Fit").click();
  expect((await picture()).height).toBeLessThanOrEqual(frame.height);
});

test("a root's page works inside the page of many roots", async () => {
  await open(await renderRootsPage({ roots: [{ name: "shop", proposal: await planned(SHOP) }], gaps: [] }));
  await page.frameLocator("iframe").locator(".chip.output").click();
  expect(await page.frameLocator("iframe").locator("h2 .address").textContent()).toBe("output.names");
});

test("creates in doubt come first", async () => {
  const proposal = await planned(wide(2));
  await open(
    await renderPage({ ...proposal, plan: { ...proposal.plan, inDoubt: [proposal.plan.changes[0].address] } }),
  );
  expect(await page.textContent("header > :first-child")).toMatch(/^In doubt: .*terraform_data\.disk\[0\]$/);
});

test("users' strings stay text in every view", async () => {
  await open(await renderPage(await planned(MARKED_UP), { title: `</title>${MARKUP}` }));
  const quoted = JSON.stringify(MARKUP);
  expect(await selected()).toBe(`module.m[${quoted}].terraform_data.a[${quoted}]`);
  expect(await page.textContent(".diff")).toContain(`${quoted} = `);
  expect(await page.locator(".diff .delete").count()).toBe(0);
  await press("3");
  expect((await texts(".node title")).join()).toContain(quoted);
  expect(await page.locator("img").count()).toBe(0);
  expect(await page.title()).toBe(`</title>${MARKUP} · Yuba`);
});

test("a plan with no changes says so", async () => {
  await open(await renderPage(await planned({ before: SHOP.before, after: SHOP.before })));
  expect(await page.textContent("header")).toContain("No changes.");
  await press("j", "2");
  expect(await texts(".node .label")).toContain("terraform_data.network");
});

test("on a narrow, dark screen nothing overflows", async () => {
  await open(shop, { viewport: { width: 360, height: 740 }, colorScheme: "dark" });
  for (const tab of ["1", "2", "3"]) {
    await press("j", tab);
    expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(360);
  }
  await page.click("#changes .row");
  expect((await page.locator("h2").boundingBox()).y).toBeLessThan(400);
  expect(await page.evaluate("getComputedStyle(document.body).backgroundColor")).toBe("rgb(18, 22, 28)");
});

test("of 10,000 changes only those in sight are drawn, and a graph says that it is partial", async () => {
  await open(await renderPage(await planned(wide(10_000))));
  await page.focus("#changes");
  await press("End", "3");
  expect(await listed()).toContain("terraform_data.server[4999]");
  expect(await page.textContent("figcaption")).toMatch(/neighbourhood of the selection: \d+ of 10,002 nodes/);
  expect(await page.locator("*").count()).toBeLessThan(500);
  await page.fill("input", '"disk-1234"');
  expect(await listed()).toEqual(["terraform_data.disk[1234]"]);
}, 180_000);

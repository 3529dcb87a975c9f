// The playground's editor and panes, against the `pow` that `cargo build` made.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { pow, repository } from "./browser.js";
import { RULES } from "./playground.js";
import { command, dist, visit } from "./site.js";

visit("a power with a typo is fixed, used, measured, shared and reopened", async (it, page) => {
  await it.write(RULES.replace("target.health", "target.helth"));
  await it.sees("#editor .cm-lintRange-error", /^helth$/);
  await it.click("Fix: write health");
  await it.sees("#problems", "No mistakes");
  assert.ok((await it.play("dice 3, 4; Ada uses Zap on Orc")).includes("Orc loses 7 health, leaving 13"));
  await it.sees('.sheet[aria-label="Orc"]', "13 / 20");
  assert.match(await it.odds("Ada uses Zap on Orc; Orc.health <= 10"), /16\.67%/);
  const link = await it.share();
  await page.evaluate(() => localStorage.clear());
  assert.equal((await (await it.newTab(link)).download()).text, RULES);
});

visit("nesting works up to its limit, and past it gets the command line's error", async (it) => {
  const shapes = [
    (depth) => `${"(".repeat(depth)}1${")".repeat(depth)}`,
    (depth) => `${"if true { ".repeat(depth)}1${" } else { 2 }".repeat(depth)}`,
    (depth) => `${"abs(".repeat(depth)}1${")".repeat(depth)}`,
    (depth) => `${"- ".repeat(depth)}1`,
    (depth) => `${"1 + ".repeat(depth)}1`,
  ];
  for (const rules of shapes.flatMap((shape) => [64, 249, 5000].map((it) => `const deep = ${shape(it)}\n`))) {
    const errors = JSON.parse(command("check", rules, "--format", "json")).diagnostics;
    await it.write(rules);
    const expected = errors[0]?.message.replaceAll("`", "") ?? command("run", rules, "-e", "deep").trim();
    assert.equal((await it.play("deep"))[0], expected, rules.slice(0, 40));
  }
});

visit("tests that are cancelled do not look current, and can be run again", async (it, page) => {
  await it.tab("tests");
  await it.sees("#results", "1 passed");
  await it.write(
    Array.from({ length: 500 }, (_, n) => `test "${n}" { var n = 0; while n >= 0 { n += 1 }; expect n < 0 }`).join(
      "\n",
    ),
  );
  await page.locator('#results[aria-busy="true"]', { hasText: "1 passed" }).waitFor();
  await page.locator("#tests").getByRole("button", { name: "Cancel" }).click();
  await it.click("Run them again");
  await page.locator("#tests .busy").waitFor();
});

visit("the editor completes, indents, colours and formats", async (it, page) => {
  await it.write(RULES);
  await page.keyboard.type("power   Jab {\neffect {\nheal");
  await page.getByRole("option", { name: "health" }).click();
  await page.keyboard.type("-=1");
  await it.sees("#editor .cm-line:has-text('-=1') .is-resource", /^health$/);
  assert.equal((await it.download()).text, `${RULES}power   Jab {\n  effect {\n    health-=1\n  }\n}`);
  await it.click("Format");
  await it.sees("#editor", "health -= 1");
});

visit("a closing bracket that is typed is not doubled, and an opening one wraps a selection", async (it, page) => {
  await it.write("# }\n");
  await page.keyboard.type('power Jab {\neffect {\nif true { say "{1}" }\n}\n}\nconst all = [\n1, 2] + 2');
  await page.keyboard.press("Shift+ArrowLeft");
  await page.keyboard.type("(");
  const jab = 'power Jab {\n  effect {\n    if true { say "{1}" }\n  }\n}';
  assert.equal(await it.text(), `# }\n${jab}\nconst all = [\n  1, 2] + (2)`);
});

visit("every game opens on an example that plays and passes its tests", async (it, page) => {
  const games = (await page.locator('optgroup[label="Start from"] option').allTextContents()).slice(0, -1);
  const libraries = readdirSync(join(repository, "powers")).filter((name) => !name.includes("."));
  assert.deepEqual([games[0], games.length], ["Fifth edition", libraries.length]);
  for (const game of games) {
    await page.selectOption("#picker", game);
    await it.tab("tests");
    await it.sees("#results", /[1-9] passed, 0 failed/);
    await it.tab("play");
    await page.locator("#play-ideas button").first().click();
    await it.sees(".log", "uses");
  }
});

visit("after one visit it opens with no network, with games that it has never imported", async (it, page, host) => {
  await it.write(RULES);
  await page.evaluate(() => navigator.serviceWorker.ready.then(() => undefined));
  host.stop();
  const later = await it.newTab();
  assert.deepEqual(await later.play("Orc.health"), ["20"]);
  await later.pick("Risen");
  await later.sees("#test-count", "✓");
});

visit(
  "a library is fetched when it is first imported, and again if that fails",
  async (it, page, host) => {
    const libraries = () => host.asked.filter((name) => name.endsWith(".json.xz"));
    await it.write("power Zap: Spell, SaveForHalf {}");
    await it.sees("#problems", "import fifth_edition");
    assert.deepEqual(libraries(), []);
    host.edit = (name, body) => body.subarray(0, name.endsWith(".json.xz") ? 1000 : Infinity);
    await it.write("import renegade20");
    await it.sees("#problems", "the library renegade20 could not be loaded");
    await it.sees("#sheets", "could not be loaded");
    host.edit = (name, body) => body;
    await it.write("import renegade20\n");
    await it.sees("#problems", "No mistakes");
    assert.deepEqual(new Set(libraries()), new Set(["renegade20.json.xz"]));
  },
  { serviceWorkers: "block", browsers: ["chromium"] },
);

visit("cards are picked, kept through a look-up, and printed with their game's licence", async (it, page) => {
  const printed = () =>
    page.evaluate(() => {
      dispatchEvent(new Event("beforeprint"));
      const titles = Array.from(document.querySelectorAll("#print-deck h3"), (title) => title.textContent);
      dispatchEvent(new Event("afterprint"));
      return titles;
    });
  await it.write(`import fifth_edition\npower Jab {}\npower Hook {}`);
  await it.tab("cards");
  await it.sees("#deck", "Hook");
  assert.deepEqual(await printed(), ["Jab", "Hook"]);
  await page.getByLabel("Print Hook").check();
  await page.getByLabel("Look up a card").fill("Fire Bolt");
  await page.getByLabel("Print Fire Bolt").check();
  await it.sees("#print-cards", "Print 2");
  assert.deepEqual(await printed(), ["Fire Bolt", "Hook"]);
  assert.match(await page.locator("#licences").textContent(), /Creative Commons/);
  await it.tab("tests");
  assert.deepEqual(await printed(), []);
});

visit("a newer version of the site takes over once the older is closed", async (it, page, host) => {
  await page.evaluate(() => navigator.serviceWorker.ready.then(() => undefined));
  const newer = {
    "offline.js": (text) => text.replace(/"\d+ \d+"/, '"newer"'),
    "index.html": (text) => text.replace("<title>", "<title>newer "),
  };
  host.edit = (name, body) => newer[name]?.(String(body)) ?? body;
  await page.evaluate(async () => {
    const { installing } = await (await navigator.serviceWorker.ready).update();
    await new Promise((resolve) => (installing ? (installing.onstatechange = resolve) : resolve()));
  });
  await it.reload();
  assert.equal(await page.title(), "pow playground");
  // A page outside the site's folder can watch the handover without holding it up.
  const outside = await page.context().newPage();
  await outside.goto(new URL("/licences.txt", it.address).href);
  await page.close();
  await outside.evaluate(async (site) => {
    const { waiting, active } = await navigator.serviceWorker.getRegistration(site);
    const newest = waiting ?? active;
    while (newest.state !== "activated") await new Promise((resolve) => (newest.onstatechange = resolve));
  }, it.address);
  assert.equal(await (await it.newTab()).page.title(), "newer pow playground");
  assert.equal((await outside.evaluate(() => caches.keys())).length, 1);
});

visit("the menu leads to the licences of the built-in games", async (it, page) => {
  await it.click("Menu");
  const file = await page.getByRole("link", { name: "Licences" }).getAttribute("href");
  assert.equal(readFileSync(join(dist, file), "utf8"), pow("licence"));
});

visit(
  "the first download, which checks the guide's spell and shows its card, is under 1.6 MB compressed",
  async (it, page, host) => {
    await it.sees("#problems", "No mistakes");
    await it.sees(".card", "Rime Lash");
    const sent = (name, bytes = readFileSync(join(dist, name))) => (name.endsWith(".xz") ? bytes : gzipSync(bytes));
    const names = [...new Set(host.asked)].filter((name) => name !== "favicon.ico");
    const bytes = names.reduce((sum, name) => sum + sent(name).length, 0);
    assert.ok(bytes < 1_600_000, `${bytes} bytes in ${names}`);
  },
  { isNew: true, serviceWorkers: "block", browsers: ["chromium"] },
);

visit(
  "the runner is fetched again if that fails",
  async (it, page, host) => {
    await it.sees("#problems", "No mistakes");
    host.edit = (name, body) => body.subarray(0, name.startsWith("runner") ? 1000 : Infinity);
    await it.measure("2d4");
    await it.sees("#odds-answer", "the engine could not be loaded");
    host.edit = (name, body) => body;
    assert.match(await it.odds("2d6"), /mean 7/);
  },
  { isNew: true, serviceWorkers: "block", browsers: ["chromium"] },
);

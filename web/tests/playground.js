// Serving web/dist, and working the playground as a user would.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { basename, extname, join } from "node:path";
import { launch, repository } from "./browser.js";

export const dist = join(repository, "web/dist");

/** As a plain file host does, it does not know the type of a `.wasm` file. */
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css" };

function serve(request, response) {
  const name = request.url.endsWith("/") ? "index.html" : basename(request.url);
  readFile(join(dist, name)).then(
    (body) => response.writeHead(200, { "content-type": TYPES[extname(name)] ?? "application/octet-stream" }).end(body),
    () => response.writeHead(404).end(),
  );
}

export async function startSite() {
  const server = createServer(serve);
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const address = `http://127.0.0.1:${server.address().port}/some/folder/`;
  const browser = await launch();
  return {
    address,
    /** Runs `steps` in a browser that has kept nothing, and fails on any error or request to someone else. */
    async visit(steps, { at = address, ...options } = {}) {
      const [context, surprises] = [await browser.newContext(options), []];
      context.on("weberror", (error) => surprises.push(error.error().stack));
      context.on("console", (message) => surprises.push(message.text()));
      context.on("request", (request) => request.url().startsWith(address) || surprises.push(request.url()));
      try {
        const page = await context.newPage();
        await page.goto(at);
        await page.locator("#editor .cm-content").waitFor();
        await steps(new Playground(page), page);
      } finally {
        await context.close();
        assert.deepEqual(surprises, []);
      }
    },
    async stop() {
      await browser.close();
      server.close();
    },
  };
}

export class Playground {
  constructor(page) {
    this.page = page;
  }

  click(name) {
    return this.page.getByRole("button", { name, exact: typeof name === "string" }).click();
  }

  tab(name) {
    return this.page.locator(`#${name}-tab`).click();
  }

  /** Waits until `text` shows in the element, and gives all of its text. */
  async sees(selector, text) {
    const found = this.page.locator(selector, { hasText: text }).last();
    await found.waitFor();
    return found.textContent();
  }

  async type(label, text) {
    await this.page.getByRole("textbox", { name: label, exact: true }).focus();
    await this.page.keyboard.press("ControlOrMeta+a");
    await this.page.keyboard.insertText(text);
  }

  write(text) {
    return this.type("Rules", text);
  }

  async enter(line) {
    await this.type("Line to play", line);
    await this.page.keyboard.press("Enter");
  }

  /** Plays a line, and gives the lines that come of it. */
  async play(line) {
    const exchange = this.page.locator(".exchange").nth(await this.page.locator(".exchange").count());
    await this.enter(line);
    await exchange.waitFor();
    return exchange.locator(".log p, .value, .message").allTextContents();
  }

  async measure(script) {
    await this.tab("odds");
    await this.type("Odds of", script);
    await this.page.keyboard.press("Enter");
  }

  /** The table of a script's odds. */
  async odds(script) {
    await this.measure(script);
    return this.page.locator("#odds-answer:not([aria-busy]) .table").textContent();
  }

  async menu(item) {
    await this.click("Menu");
    await this.click(item);
  }

  /** The name and the text of the open file, as it downloads. */
  async download() {
    const [download] = await Promise.all([this.page.waitForEvent("download"), this.menu("Download this file")]);
    return { name: download.suggestedFilename(), text: await readFile(await download.path(), "utf8") };
  }

  /** Opens files, given as their bytes by name. */
  async open(files) {
    const [chooser] = await Promise.all([this.page.waitForEvent("filechooser"), this.menu("Open files…")]);
    await chooser.setFiles(
      Object.entries(files).map(([name, bytes]) => ({ name, mimeType: "", buffer: Buffer.from(bytes) })),
    );
  }

  async share() {
    await this.click("Share");
    await this.page.getByRole("dialog").waitFor();
    const link = await this.page.getByRole("textbox", { name: "Link" }).inputValue();
    await this.click("Close");
    return link;
  }
}

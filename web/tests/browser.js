// What the browser tests share: Chromium, and the `pow` that `cargo build` made.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

export const repository = fileURLToPath(new URL("../..", import.meta.url));

export function launch() {
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const places = names.flatMap((name) => process.env.PATH.split(delimiter).map((it) => join(it, name)));
  const executablePath = process.env.CHROMIUM ?? places.find(existsSync);
  if (!executablePath) throw new Error("there is no Chromium on PATH: install it, or set CHROMIUM");
  return chromium.launch({ executablePath });
}

/** Runs `pow` at the top of the repository, and gives what it printed. */
export function pow(...args) {
  const binary = resolve(repository, process.env.CARGO_TARGET_DIR ?? "target", "debug/pow");
  return execFileSync(binary, args, { cwd: repository, encoding: "utf8", stdio: "pipe" });
}

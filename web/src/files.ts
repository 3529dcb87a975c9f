// Files to and from the user's disk.
import { element } from "./dom";
import type { Source } from "./protocol";

/** The most text that one opening or one link may bring. */
export const MOST_BYTES = 2_000_000;
export const MOST_FILES = 100;

export function isFileName(name: string): boolean {
  return /^[^/\\\p{Cc}]{1,100}\.pow$/iu.test(name);
}

export function download({ name, text }: Source): void {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  Object.assign(element("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Lets the user choose files. It gives none if they think better of it. */
export function choose(accept: string, multiple: boolean): Promise<File[]> {
  const input = Object.assign(element("input"), { type: "file", accept, multiple });
  input.click();
  return new Promise((resolve) => {
    input.onchange = input.oncancel = () => resolve([...(input.files ?? [])]);
  });
}

/** Fails with words for the user. */
export async function readAll(files: File[]): Promise<Source[]> {
  if (files.length > MOST_FILES || files.reduce((sum, file) => sum + file.size, 0) > MOST_BYTES) {
    throw new Error(`the playground opens at most ${MOST_FILES} files and ${MOST_BYTES / 1e6} MB at once`);
  }
  return Promise.all(files.map(read));
}

async function read(file: File): Promise<Source> {
  // Unlike `File.text`, a reader goes by the byte-order mark that Notepad writes.
  const reader = new FileReader();
  reader.readAsText(file);
  await new Promise((resolve) => (reader.onloadend = resolve));
  const { result: text } = reader;
  if (typeof text !== "string") throw new Error(`cannot read \`${file.name}\``);
  if (text.includes("\0") || text.includes("\ufffd")) {
    throw new Error(`\`${file.name}\` is not saved as UTF-8 text: save it again as UTF-8`);
  }
  return { name: file.name, text };
}

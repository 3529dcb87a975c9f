// Runs the grammar through the tokenizer that VS Code uses.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import oniguruma from "vscode-oniguruma";
import textmate from "vscode-textmate";

await oniguruma.loadWASM(readFileSync("node_modules/vscode-oniguruma/release/onig.wasm"));
const registry = new textmate.Registry({
  onigLib: Promise.resolve(oniguruma),
  loadGrammar: async () => JSON.parse(readFileSync("pow.tmLanguage.json", "utf8")),
});
const grammar = await registry.loadGrammar("source.pow");

for (const [line, piece, scope] of [
  ['power Éclair "Bolt": Spell {', "power", "storage.type"],
  ['power Éclair "Bolt": Spell {', "Éclair", "entity.name.type"],
  ["override const limit = 2", "override", "storage.modifier"],
  ["stat cost: int = 0", "cost", "variable.other"],
  ["stat cost: int = 0", "int", "support.type"],
  ["  cost 2 oil", "cost", "keyword.other.clause"],
  ["  cost = 2", "cost", "variable.other"],
  ["  target many max 3", "max", "keyword.other"],
  ["  target has Asleep", "target", "variable.language"],
  ["  effect { say max(1, 2) }", "say", "keyword.control"],
  ["  effect { say max(1, 2) }", "max", "entity.name.function"],
  ["  check d20 vs target.start", "vs", "keyword.other"],
  ["  check d20 vs target.start", "start", "variable.other.property"],
  ["let r = 4d6ro<=2kh3 + 1", "4d6ro<=2kh3", "constant.numeric.dice"],
  ["let r = (n)d6!", "d6!", "constant.numeric.dice"],
  ["let r = d6x_bonus", "d6x_bonus", "variable.other"],
  ["wait 10 minutes", "minutes", "keyword.other.unit"],
  ['say "#1 takes {2d6}"', "2d6", "constant.numeric.dice"],
  ['say "#1 takes {2d6}"', "#1 takes ", "string.quoted.double"],
  ["say “pasted”", "pasted", "string.quoted.double"],
  ["## A doc.", "## A doc.", "comment.line.documentation"],
]) {
  test(`${piece} in ${line}`, () => {
    const { tokens } = grammar.tokenizeLine(line, textmate.INITIAL);
    const token = tokens.find((it) => line.slice(it.startIndex, it.endIndex) === piece);
    assert.equal(token?.scopes.at(-1), `${scope}.pow`);
  });
}

test("a text left open ends with its line", () => {
  assert.equal(grammar.tokenizeLine('say "oh {no', textmate.INITIAL).ruleStack.depth, 1);
});

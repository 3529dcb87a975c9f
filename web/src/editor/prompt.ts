// A field for a line of script, with completion and a history.
import { autocompletion, type CompletionContext } from "@codemirror/autocomplete";
import { history, historyKeymap, insertNewlineAndIndent, standardKeymap } from "@codemirror/commands";
import { EditorView, keymap, placeholder } from "@codemirror/view";
import type { Requests } from "../protocol";
import { acceptFirst } from "./completion";
import { indentation } from "./indent";

export interface Options {
  label: string;
  hint: string;
  words: (before: string) => Promise<Requests["words"][1] | undefined>;
  submit: () => unknown;
}

export class Prompt {
  readonly #view: EditorView;
  readonly #earlier: string[] = [];
  /** How far back in the history the field is. */
  #back = 0;
  #draft = "";

  constructor(parent: Element, { label, hint, words, submit }: Options) {
    const complete = async (context: CompletionContext) => {
      if (!context.explicit && !context.matchBefore(/[\p{L}_.:]$/u)) return null;
      const found = await words(context.state.sliceDoc(0, context.pos));
      return found ? { from: found[0], options: found[1].map((label) => ({ label })) } : null;
    };
    const keys = [
      { key: "Enter", run: () => (submit(), true), shift: insertNewlineAndIndent },
      { key: "Tab", run: acceptFirst },
      { key: "ArrowUp", run: () => this.#recall(1) },
      { key: "ArrowDown", run: () => this.#recall(-1) },
    ];
    const extensions = [
      [history(), indentation, placeholder(hint), EditorView.lineWrapping],
      autocompletion({ override: [complete], icons: false, selectOnOpen: false }),
      keymap.of([...keys, ...standardKeymap, ...historyKeymap]),
      EditorView.contentAttributes.of({ "aria-label": label, enterkeyhint: "go" }),
    ];
    this.#view = new EditorView({ parent, extensions });
  }

  get text(): string {
    return this.#view.state.doc.toString();
  }

  set text(insert: string) {
    const changes = { from: 0, to: this.#view.state.doc.length, insert };
    this.#view.dispatch({ changes, selection: { anchor: insert.length } });
  }

  remember(line: string): void {
    if (this.#earlier.at(-1) !== line) this.#earlier.push(line);
    this.#back = 0;
  }

  focus(): void {
    this.#view.focus();
  }

  /** In a text of several lines, the arrows first move among those. */
  #recall(step: 1 | -1): boolean {
    const { doc, selection } = this.#view.state;
    const isAtEdge = doc.lineAt(selection.main.head).number === (step > 0 ? 1 : doc.lines);
    const back = this.#back + step;
    if (!isAtEdge || back < 0 || back > this.#earlier.length) return false;
    if (this.#back === 0) this.#draft = this.text;
    this.#back = back;
    this.text = this.#earlier[this.#earlier.length - back] ?? this.#draft;
    return true;
  }
}

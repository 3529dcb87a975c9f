// The editor of the open file, with all of its help from the engine.
import {
  autocompletion,
  closeBrackets,
  closeBracketsKeymap,
  type CompletionContext,
  type CompletionResult,
} from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { bracketMatching, indentOnInput } from "@codemirror/language";
import { type Diagnostic, lintGutter, nextDiagnostic, setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { EditorState, type Extension, type Text } from "@codemirror/state";
import {
  EditorView,
  highlightActiveLine,
  highlightSpecialChars,
  hoverTooltip,
  keymap,
  lineNumbers,
  type Tooltip,
} from "@codemirror/view";
import { blocks, counted, element, fill, find, notify } from "../dom";
import { type Engine, valueOf } from "../engine";
import { problemView, wordsOf } from "../problems";
import type { Edit, Problem, Project, Range } from "../protocol";
import { colours } from "./colours";
import { acceptFirst } from "./completion";
import { indentation } from "./indent";

/** Left to itself, a browser can take a minute to delete a selection of thousands of coloured words. */
const typeOverSelection = EditorView.domEventHandlers({
  beforeinput({ inputType, data }, view) {
    if (inputType !== "insertText" || data === null || view.state.selection.main.empty) return false;
    view.dispatch(view.state.replaceSelection(data), { userEvent: "input.type", scrollIntoView: true });
    return true;
  },
});

/** How long typing must pause before the file is checked. */
const PAUSE_MILLISECONDS = 200;
const MOST_LISTED = 20;

export interface Owner {
  project(): Project;
  edited(text: string): void;
  /** The text has stood still, and has been checked. */
  checked(): void;
}

function offsets(doc: Text, { from, to }: Range): { from: number; to: number } {
  const offset = ([line, column]: Range["from"]) =>
    line > doc.lines ? doc.length : Math.min(doc.line(line).from + column, doc.line(line).to);
  return { from: offset(from), to: offset(to) };
}

export class Editor {
  readonly #view = new EditorView({ parent: find("div", "editor") });
  /** Of each file that has been open, so that its undo history outlasts a look at another. */
  readonly #states = new Map<string, EditorState>();
  #key = "";
  #timer?: number;
  #hasErrors = false;

  constructor(
    private readonly engine: Engine,
    private readonly owner: Owner,
  ) {}

  get text(): string {
    return this.#view.state.doc.toString();
  }

  show(key: string, text: string): void {
    this.#states.set(this.#key, this.#view.state);
    this.#key = key;
    const kept = this.#states.get(key);
    const isCurrent = kept?.doc.toString() === text;
    this.#view.setState(isCurrent ? kept : EditorState.create({ doc: text, extensions: this.#extensions() }));
    this.#checkAfter(0);
  }

  append(text: string): void {
    const { length } = this.#view.state.doc;
    const changes = { from: length, insert: `\n${text}` };
    this.#view.dispatch({ changes, selection: { anchor: length + 1 } });
    this.#view.dispatch({ effects: EditorView.scrollIntoView(length, { y: "start" }) });
  }

  select(range: Range): void {
    const { from, to } = offsets(this.#view.state.doc, range);
    const effects = EditorView.scrollIntoView(from, { y: "center" });
    this.#view.dispatch({ selection: { anchor: to, head: from }, effects });
    this.#view.focus();
  }

  async format(): Promise<void> {
    const { doc } = this.#view.state;
    const edit = valueOf(await this.engine.ask({ ask: "format", project: this.owner.project() }));
    if (edit) this.#apply(doc, [edit]);
    else notify(this.#hasErrors ? "nothing was changed: mend the mistakes first" : "it is already tidy");
  }

  #extensions(): Extension {
    const format = () => (void this.format(), true);
    return [
      [typeOverSelection, lineNumbers(), lintGutter(), highlightActiveLine(), highlightSpecialChars(), EditorView.lineWrapping],
      [history(), indentation, indentOnInput(), bracketMatching(), closeBrackets()],
      colours((from, to) => this.engine.ask({ ask: "colours", project: this.owner.project(), from, to }).then(valueOf)),
      autocompletion({ override: [(context) => this.#complete(context)], icons: false, selectOnOpen: false }),
      hoverTooltip((_, offset) => this.#hover(offset), { hideOnChange: true }),
      keymap.of([
        { key: "Shift-Alt-f", run: format },
        { key: "F8", run: nextDiagnostic },
        { key: "Tab", run: acceptFirst },
        ...[closeBracketsKeymap, defaultKeymap, searchKeymap, historyKeymap, indentWithTab].flat(),
      ]),
      EditorView.contentAttributes.of({ "aria-label": "Rules" }),
      EditorView.updateListener.of(({ docChanged }) => {
        if (!docChanged) return;
        this.owner.edited(this.text);
        this.#checkAfter(PAUSE_MILLISECONDS);
      }),
    ];
  }

  #checkAfter(milliseconds: number): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => void this.#check(), milliseconds);
  }

  async #check(): Promise<void> {
    const { doc } = this.#view.state;
    const answer = await this.engine.ask({ ask: "check", project: this.owner.project() });
    if (this.#view.state.doc !== doc) return;
    const problems = "Ok" in answer ? answer.Ok : answer.Err;
    this.#hasErrors = problems.some((problem) => problem.severity === "error");
    this.#view.dispatch(
      setDiagnostics(
        this.#view.state,
        problems.flatMap((it) => this.#diagnostic(doc, it)),
      ),
    );
    const room = this.#view.dom.clientHeight;
    this.#list(doc, problems);
    // A longer list could cover the line being typed.
    if (this.#view.hasFocus && this.#view.dom.clientHeight < room) this.#view.dispatch({ scrollIntoView: true });
    this.owner.checked();
  }

  #diagnostic(doc: Text, problem: Problem): Diagnostic[] {
    const { severity, message, note, fixes } = problem;
    const actions = fixes.map(({ title, edits }) => ({
      name: title.replaceAll("`", ""),
      apply: () => this.#apply(doc, edits),
    }));
    const renderMessage = () => element("div", "", ...wordsOf(problem));
    return note ? [{ ...offsets(doc, note), severity, message, renderMessage, actions }] : [];
  }

  #list(doc: Text, problems: Problem[]): void {
    const more = problems.length - MOST_LISTED;
    fill(
      find("div", "problems"),
      problems.length === 0 && element("p", "fine", "No mistakes"),
      ...problems.slice(0, MOST_LISTED).map((problem) => problemView(problem, (edits) => this.#apply(doc, edits))),
      more > 0 && element("p", "faint", `and at least ${counted(more, "other")}`),
    );
  }

  /** Edits that were worked out for an older text would land in the wrong place. */
  #apply(doc: Text, edits: Edit[]): void {
    if (this.#view.state.doc !== doc) return;
    this.#view.dispatch({ changes: edits.map((edit) => ({ ...offsets(doc, edit), insert: edit.text })) });
  }

  async #complete(context: CompletionContext): Promise<CompletionResult | null> {
    if (!context.explicit && !context.matchBefore(/[\p{L}_.]$/u)) return null;
    const found = valueOf(
      await this.engine.ask({ ask: "complete", project: this.owner.project(), offset: context.pos }),
    );
    if (!found) return null;
    const options = found.items.map(({ label, text, detail, doc }, rank) => ({
      label,
      detail,
      apply: text,
      sortText: String(rank).padStart(4, "0"),
      ...(doc && { info: () => blocks(doc) }),
    }));
    return { from: found.from, options, ...(!found.partial && { validFor: /^[\p{L}\p{N}_]*$/u }) };
  }

  async #hover(offset: number): Promise<Tooltip | null> {
    const { doc } = this.#view.state;
    const hover = valueOf(await this.engine.ask({ ask: "hover", project: this.owner.project(), offset }));
    if (!hover || this.#view.state.doc !== doc) return null;
    const { from, to } = offsets(doc, hover.range);
    return { pos: from, end: to, create: () => ({ dom: blocks(hover.markdown) }) };
  }
}

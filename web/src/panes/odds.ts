// The odds of a script, from the characters as they are declared, as a chart and a table.
import { button, columnsIn, element, fill, find } from "../dom";
import { Prompt } from "../editor/prompt";
import { anySeed } from "../engine";
import { linesToMeasure, linesToPlay } from "../examples";
import { obstacles, problemView } from "../problems";
import type { Odds, Problem, Project, Requests } from "../protocol";
import { engineFor } from "./busy";
import { Latest, type Pane } from "./pane";

export function oddsView({ svg, table, warnings }: Odds): HTMLElement {
  const chart = Object.assign(element("img"), { alt: "A chart of the table below" });
  chart.src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
  const notes = warnings.map((warning) => problemView(warning));
  const cells = table.split(/([█-▏]+)/).map((part, at) => (at % 2 ? element("span", "bars", part) : part));
  return element("div", "odds", ...notes, element("div", "chart", chart), element("pre", "table", ...cells));
}

export class OddsPane implements Pane {
  readonly #pane = find("section", "odds");
  readonly #form = find("form", "odds-form");
  readonly #way = find("select", "odds-way");
  readonly #sweep = find("input", "odds-sweep");
  readonly #engine = engineFor(this.#pane);
  readonly #latest = new Latest();
  readonly #script: Prompt;
  /** The request whose answer is shown or on its way. */
  #asked = "";

  constructor(
    private readonly project: () => Project,
    words: (text: string) => Promise<Requests["words"][1] | undefined>,
  ) {
    const submit = () => this.#form.requestSubmit();
    this.#script = new Prompt(find("div", "odds-script"), { label: "Odds of", hint: "4d6kh3", words, submit });
    find("input", "odds-seed").valueAsNumber = anySeed();
    this.#way.onchange = find("input", "odds-all").onchange = submit;
    this.#form.onsubmit = (event) => {
      event.preventDefault();
      this.#asked = "";
      void this.refresh(project());
    };
  }

  reset(): void {
    this.#engine.cancel();
    this.#asked = "";
    this.pose();
    fill(find("div", "odds-answer"));
  }

  /** Sets the question for the next refresh. With no script, that takes one from the file. */
  pose(script = "", sweep = ""): void {
    [this.#script.text, this.#sweep.value] = [script, sweep];
  }

  async refresh(project: Project): Promise<void> {
    this.#suggest(project);
    const request = { ask: "odds", project, question: this.#question(), columns: columnsIn(this.#pane) } as const;
    const asked = JSON.stringify(request);
    if (asked === this.#asked || !this.#form.checkValidity()) return;
    this.#asked = asked;
    this.#script.remember(request.question.script);
    this.#engine.cancel();
    const view = find("div", "odds-answer");
    view.ariaBusy = "true";
    const answer = await this.#latest.of(this.#engine.ask(request));
    if (!answer) return;
    view.ariaBusy = null;
    fill(view, ...("Ok" in answer ? [oddsView(answer.Ok)] : this.#failure(answer.Err)));
  }

  #question(): Requests["odds"][0]["question"] {
    return {
      script: this.#script.text,
      sweep: this.#sweep.value,
      way: this.#way.value,
      all: find("input", "odds-all").checked,
      trials: find("input", "odds-trials").valueAsNumber,
      seed: find("input", "odds-seed").valueAsNumber,
    };
  }

  #suggest({ files, open }: Project): void {
    const text = files.find((file) => file.name === open)?.text ?? "";
    const lines = [...linesToMeasure(text), ...linesToPlay(text).slice(0, 1), "4d6kh3"];
    if (!this.#script.text.trim()) this.#script.text = lines[0] ?? "";
    const chip = (line: string) =>
      button("chip", line, () => {
        this.pose(line);
        void this.refresh(this.project());
      });
    fill(find("div", "odds-ideas"), ...lines.filter((line) => line !== this.#script.text).map(chip));
  }

  #failure(problems: Problem[]): HTMLElement[] {
    const heavy = problems.find((problem) => problem.code === "too-much-work");
    if (!heavy) return obstacles(problems);
    const simulate = button("primary", "Simulate it instead", () => {
      this.#way.value = "simulation";
      this.#form.requestSubmit();
    });
    return [problemView({ ...heavy, help: null }), simulate];
  }
}

// The odds of a script, from the characters as they are declared, as a chart and a table.
import { Crew } from "../crew";
import { button, type Child, columnsIn, fill, find } from "../dom";
import { Prompt, type Words } from "../editor/prompt";
import { anySeed } from "../engine";
import { linesToMeasure, linesToPlay, sweepToTry, textOf } from "../examples";
import { obstacles, problemView } from "../problems";
import type { OddsQuestion, Problem, Project } from "../protocol";
import { recall, remember } from "../tab";
import { watcherFor } from "./busy";
import { AnswerView, complaint, setValues, type Values, valuesOf } from "./form";
import { oddsView } from "./odds-view";
import type { Pane } from "./pane";
import { inFields, problemInFields } from "./wording";

export class OddsPane implements Pane {
  readonly #pane = find("section", "odds");
  readonly #form = find("form", "odds-form");
  readonly #crew: Crew = new Crew(watcherFor(this.#pane, () => this.#crew.cancel()));
  readonly #answer = new AnswerView(find("div", "odds-answer"), () => this.#crew.cancel());
  readonly #script: Prompt;

  constructor(
    private readonly project: () => Project,
    words: Words,
  ) {
    const [submit, changed] = [() => this.#form.requestSubmit(), () => this.#changed()];
    const { script: text, ...values } = recall("odds") ?? {};
    const options = { label: "Odds of", hint: "4d6kh3", text, words, submit, changed };
    this.#script = new Prompt(find("div", "odds-script"), options);
    find("input", "odds-seed").defaultValue = String(anySeed());
    setValues(this.#form, values);
    this.#form.oninput = changed;
    this.#form.onchange = ({ target }) => (target as Element).matches("select, [type=checkbox]") && this.refresh(project());
    this.#answer.answers(this.#form, () => this.refresh(project()));
  }

  reset(): void {
    this.#answer.clear();
  }

  /** Sets the question for the next refresh. With no script, that takes one from the file. */
  pose(script = "", values: Values = {}): void {
    setValues(this.#form, values);
    this.#script.text = script;
    this.#changed();
    if (script) this.#answer.expect();
  }

  async refresh(project: Project): Promise<void> {
    this.#suggest(project);
    this.#changed();
    const wrong = complaint(this.#form);
    if (wrong) return this.#answer.clear(wrong);
    const [question, columns] = [this.#question(), columnsIn(this.#pane)];
    await this.#answer.show([project, question, columns], async () => {
      this.#script.remember(question.script);
      const answer = await this.#crew.odds(project, question, columns);
      if ("Err" in answer) return this.#failure(answer.Err.map(problemInFields), question);
      return [oddsView({ ...answer.Ok, table: inFields(answer.Ok.table) })];
    });
  }

  /** Keeps the form for a reload, and shows only the fields that count. */
  #changed(): void {
    const values = valuesOf(this.#form);
    remember("odds", { ...values, script: this.#script.text });
    find("fieldset", "odds-second").disabled = !values.sweep && !values.second;
    find("fieldset", "odds-sampling").disabled = values.way !== "simulation";
    find("fieldset", "odds-deciding").disabled = values.way === "simulation";
    find("fieldset", "odds-goal").disabled = !values.extreme;
    find("input", "odds-trials").placeholder = values.within ? "as needed" : "100000";
  }

  #question(): OddsQuestion {
    const fields = new FormData(this.#form);
    const text = (name: string) => ((fields.get(name) as string | null) ?? "").trim();
    const names = (name: string) => text(name).split(/[\s,]+/).filter(Boolean);
    const goal = { report: text("report") || null, serving: names("for"), opposing: names("against") };
    return {
      script: this.#script.text,
      sweeps: [text("sweep"), text("second")].filter(Boolean),
      way: text("way"),
      all: fields.has("all"),
      trials: Number(text("trials")) || null,
      seed: Number(text("seed")),
      within: text("within"),
      goal: text("extreme") ? { is_highest: text("extreme") === "highest", ...goal } : null,
    };
  }

  #suggest(project: Project): void {
    const text = textOf(project);
    const sweep = sweepToTry(text);
    find("input", "odds-sweep").placeholder = sweep ? `such as ${sweep}` : "NAME=1..5";
    const lines = [...linesToMeasure(text), ...linesToPlay(text).slice(0, 1), "4d6kh3"];
    if (!this.#script.text.trim()) this.#script.text = lines[0] ?? "";
    const chip = (line: string) =>
      button("chip", line, () => {
        this.pose(line);
        void this.refresh(this.project());
      });
    fill(find("div", "odds-ideas"), ...lines.filter((line) => line !== this.#script.text).map(chip));
  }

  /** A simulation cannot stand in for best play. */
  #failure(problems: Problem[], { goal }: OddsQuestion): Child[] {
    const heavy = problems.find((problem) => problem.code === "too-much-work");
    if (!heavy || goal) return obstacles(problems);
    const simulate = button("primary", "Simulate it instead", () => {
      find("select", "odds-way").value = "simulation";
      this.#form.requestSubmit();
    });
    return [problemView({ ...heavy, help: null }), simulate];
  }
}

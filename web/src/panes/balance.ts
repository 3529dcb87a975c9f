// Where the file's powers stand among their peers, as `pow balance` gives it.
import { download } from "../disk";
import { button, type Child, element, fill, find, prose } from "../dom";
import { powersIn, textOf, tuningToTry } from "../examples";
import { obstacles } from "../problems";
import type { Balance, BalanceQuestion, Project, Requests } from "../protocol";
import { recall, remember } from "../tab";
import { engineFor } from "./busy";
import { chartView } from "./chart";
import { AnswerView, complaint, setValues, type Values, valuesOf } from "./form";
import type { Pane } from "./pane";
import { inFields, problemInFields } from "./wording";

/** The parts of the report's own page, in which the engine has escaped whatever an author wrote. */
function reportView({ html, problems }: Balance): Child[] {
  const page = new DOMParser().parseFromString(html, "text/html");
  for (const svg of page.querySelectorAll("figure > svg")) {
    svg.replaceWith(chartView(new XMLSerializer().serializeToString(svg)));
  }
  for (const finding of page.querySelectorAll("header p")) fill(finding, ...prose(inFields(finding.textContent)));
  const part = (name: string, selector: string) => element("div", name, ...page.querySelectorAll(selector));
  return [
    ...obstacles(problems),
    part("findings", "header > :not(h1)"),
    part("rankings", "main > *"),
    part("assumptions", "footer > *"),
    button("link", "Download as a web page", () => download("balance.html", new Blob([html]))),
  ];
}

export class BalancePane implements Pane {
  readonly #form = find("form", "balance-form");
  readonly #engine = engineFor(find("section", "balance"));
  readonly #answer = new AnswerView(find("div", "balance-answer"), () => this.#engine.cancel());

  constructor(project: () => Project) {
    setValues(this.#form, recall("balance") ?? {});
    this.#form.oninput = () => remember("balance", valuesOf(this.#form));
    find("select", "balance-benchmark").onchange = () => this.refresh(project());
    this.#answer.answers(this.#form, () => this.refresh(project()));
  }

  reset(): void {
    this.#answer.clear();
  }

  /** Sets the question for the next refresh. */
  pose(values?: Values): void {
    setValues(this.#form, values ?? {});
    remember("balance", values ?? {});
    if (values) this.#answer.expect();
  }

  async refresh(project: Project): Promise<void> {
    this.#suggest(textOf(project));
    const wrong = complaint(this.#form);
    if (wrong) return this.#answer.clear(wrong);
    const { power = "", benchmark = "", tune = "", like = "", effort } = valuesOf(this.#form);
    const question = { power, benchmark, tune, like, effort: Number(effort) };
    await this.#answer.show([project, question], () => this.#measure(project, question));
  }

  async #measure(project: Project, question: BalanceQuestion): Promise<Child[]> {
    const benchmarks = await this.#engine.ask({ ask: "benchmarks", project });
    if ("Err" in benchmarks) return obstacles(benchmarks.Err);
    this.#list(benchmarks.Ok);
    const answer = await this.#engine.ask({ ask: "balance", project, question });
    return "Ok" in answer ? reportView(answer.Ok) : obstacles(answer.Err.map(problemInFields));
  }

  /** One that is chosen stays so even if it is gone, and the answer then says that. */
  #list(benchmarks: Requests["benchmarks"][1]): void {
    const select = find("select", "balance-benchmark");
    const { value } = select;
    const titles = new Map([["", "Every benchmark"], ...benchmarks]);
    if (!titles.has(value)) titles.set(value, value);
    fill(select, ...Array.from(titles, ([name, title]) => new Option(title, name))).value = value;
  }

  #suggest(text: string): void {
    const tuning = tuningToTry(text);
    find("input", "balance-tune").placeholder = tuning ? `such as ${tuning}` : "FIELD=1..5";
    fill(find("datalist", "power-names"), ...powersIn(text).map((name) => new Option(name)));
  }
}

// A pane's form of options, and the place where its answer is shown.
import { type Child, element, fill } from "../dom";
import { Latest } from "./pane";

/** By the name of the field. A box is "on" if it is ticked. */
export type Values = Record<string, string | undefined>;

function fieldsOf(form: HTMLFormElement): (HTMLInputElement | HTMLSelectElement)[] {
  return [...form.querySelectorAll<HTMLInputElement | HTMLSelectElement>("input[name], select[name]")];
}

/** Those of hidden fields too. */
export function valuesOf(form: HTMLFormElement): Values {
  const valueOf = (field: HTMLInputElement | HTMLSelectElement) =>
    field.matches("[type=checkbox]:not(:checked)") ? "" : field.value.trim();
  return Object.fromEntries(fieldsOf(form).map((field) => [field.name, valueOf(field)]));
}

/** The other fields go back to how they began. */
export function setValues(form: HTMLFormElement, values: Values): void {
  form.reset();
  for (const field of fieldsOf(form)) {
    const value = values[field.name];
    if (value === undefined) continue;
    if (field instanceof HTMLSelectElement) {
      if (![...field.options].some((option) => option.value === value)) field.add(new Option(value));
    } else if (field.type === "checkbox") field.checked = value !== "";
    if (field.type !== "checkbox") field.value = value;
  }
}

/** What is wrong with the first field of numbers that is amiss. */
export function complaint(form: HTMLFormElement): HTMLElement | null {
  const wrong = form.querySelector<HTMLInputElement>("input:invalid");
  const label = wrong?.labels?.[0]?.textContent.trim();
  return wrong && element("p", "problem", `${label} must be a whole number, ${wrong.title}.`);
}

export class AnswerView {
  readonly #latest = new Latest();
  /** The question whose answer is shown or on its way. */
  #asked = "";
  #isAwaited = false;

  constructor(
    private readonly view: HTMLElement,
    private readonly cancel: () => void,
  ) {}

  /** Has each submission of the form answered by `refresh`. */
  answers(form: HTMLFormElement, refresh: () => Promise<void>): void {
    form.onsubmit = (event) => {
      event.preventDefault();
      this.expect();
      void refresh();
    };
  }

  /** Unless it is the question in hand, that is cancelled, and this one's `answer` is shown. */
  async show(question: unknown, answer: () => Promise<Child[]>): Promise<void> {
    const asked = JSON.stringify(question);
    if (asked === this.#asked) return;
    this.#asked = asked;
    this.cancel();
    this.view.ariaBusy = "true";
    const children = await this.#latest.of(answer());
    if (!children) return;
    fill(this.view, ...children).ariaBusy = null;
    if (this.#isAwaited) await this.#reveal();
  }

  /** The next question is answered even if it is the same, and that is scrolled to: a form can fill a phone's screen. */
  expect(): void {
    this.#asked = "";
    this.#isAwaited = true;
  }

  async #reveal(): Promise<void> {
    this.#isAwaited = false;
    // A chart has no height until it is decoded.
    await Promise.allSettled(Array.from(this.view.querySelectorAll("img"), (chart) => chart.decode()));
    this.view.scrollTop = 0;
    this.view.scrollIntoView({ block: "nearest" });
  }

  /** Drops the answer that is shown or on its way. */
  clear(...instead: Child[]): void {
    this.#latest.forget();
    this.cancel();
    this.#asked = "";
    fill(this.view, ...instead).ariaBusy = null;
  }
}

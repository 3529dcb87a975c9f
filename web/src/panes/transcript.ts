// What has been played, and any question that waits for an answer.
import { button, type Child, element, find, prose } from "../dom";
import { logView, problemView } from "../problems";
import type { LogEntry, Question, Turn } from "../protocol";
import { oddsView } from "./odds";

const MOST_SHOWN = 200;

/** An entry, and what came of it. */
export type Exchange = { entry: string } & Partial<Turn>;

function exchangeView({ entry, log = [], text, notice, odds, problems = [] }: Exchange, ...more: Child[]): HTMLElement {
  return element(
    "div",
    "exchange",
    entry && element("pre", "entry", entry.trim()),
    logView(log),
    text && element("pre", "value", text),
    odds && oddsView(odds),
    notice && element("p", "faint", ...prose(notice)),
    ...problems.map((problem) => problemView(problem)),
    ...more,
  );
}

function questionView({ text, yes_or_no, mistake }: Question, answer: (reply?: string) => void): HTMLElement {
  const field = Object.assign(element("input"), { ariaLabel: text, autocapitalize: "off" });
  const choices = yes_or_no
    ? [button("primary", "Yes", () => answer("yes")), button("", "No", () => answer("no"))]
    : [field, element("button", "primary", "Answer"), button("", "Pass", () => answer(""))];
  const form = element(
    "form",
    "question",
    mistake && element("p", "failed", ...prose(mistake)),
    element("p", "", text),
    ...choices,
    button("link", "Take the line back", () => answer()),
  );
  form.onsubmit = (event) => {
    event.preventDefault();
    answer(field.value.trim());
  };
  return form;
}

export class Transcript {
  readonly #view = find("div", "transcript");
  #answer?: (reply?: string) => void;

  reset(exchanges: Exchange[]): void {
    this.#answer?.();
    this.#view.replaceChildren(...exchanges.map((exchange) => exchangeView(exchange)));
    this.scroll();
  }

  add(exchange: Exchange): void {
    this.#view.append(exchangeView(exchange));
    if (this.#view.childElementCount > MOST_SHOWN) this.#view.firstElementChild?.remove();
    this.scroll();
  }

  /** Gives the answer, or nothing if the line is taken back. */
  async ask(entry: string, log: LogEntry[], question: Question): Promise<string | undefined> {
    const reply = new Promise<string | undefined>((resolve) => (this.#answer = resolve));
    const form = questionView(question, (reply) => this.#answer?.(reply));
    const view = this.#view.appendChild(exchangeView({ entry, log }, form));
    form.querySelector<HTMLElement>("input, button")?.focus();
    this.scroll();
    return reply.finally(() => view.remove());
  }

  scroll(): void {
    this.#view.scrollTop = this.#view.scrollHeight;
  }
}

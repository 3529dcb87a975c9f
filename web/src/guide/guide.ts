// The guided path, from a first power to a balance test.
import { button, element, fill, find, prose } from "../dom";
import balance from "./balance.pow";
import fight from "./fight.pow";
import frostbite from "./frostbite.pow";

export { default as FIRST_POWER } from "./start.pow";

/** What a step can do on the reader's behalf. */
export interface Hands {
  /** Adds code to the file, unless its first line is there already. */
  add(code: string): void;
  play(line: string): void;
  measure(script: string, sweep?: string): void;
  show(tab: "rules" | "cards" | "tests"): void;
  goTo(step: number | undefined): void;
}

interface Step {
  title: string;
  text: string;
  action: string;
  act: (hands: Hands) => void;
}

const STEPS: Step[] = [
  {
    title: "Use a power",
    text: "`Firebolt` reads like its rulebook entry: a target, a save, an effect. Use it, and see every roll.",
    action: "Wren uses Firebolt on Ogre",
    act: (hands) => hands.play("Wren uses Firebolt on Ogre"),
  },
  {
    title: "Write another",
    text: "Here is a second power, with a slip in it. Mistakes show under the editor as you type, often with a fix to click.",
    action: "Add Frostbite",
    act(hands) {
      hands.add(frostbite);
      hands.show("rules");
    },
  },
  {
    title: "Read its card",
    text: "A card is made from the rules that are played, so the two always agree. Change `10 + wits`, and the card follows.",
    action: "Show the cards",
    act: (hands) => hands.show("cards"),
  },
  {
    title: "Get its odds",
    text: "How much does a bolt hurt? The odds follow every way that the dice can fall, so they are exact.",
    action: "Find the odds",
    act: (hands) => hands.measure("Wren uses Firebolt on Ogre; 20 - Ogre.health"),
  },
  {
    title: "Stage a fight",
    text: "A `scenario` is a whole fight, which reports what you want to know. This one is tried against ever nimbler ogres.",
    action: "Add a fight",
    act(hands) {
      hands.add(fight);
      hands.measure("fight()", "nimbleness=0..12");
    },
  },
  {
    title: "Pin the balance down",
    text: "A test can expect odds. Add this one, then change `2d6` to `2d10`: it fails, and says by how much.",
    action: "Add a balance test",
    act(hands) {
      hands.add(fight);
      hands.add(balance);
      hands.show("tests");
    },
  },
];

/** Shows a step, counted from 0, or with none hides the guide. */
export function showGuide(at: number | undefined, hands: Hands): void {
  const [view, step] = [find("aside", "guide"), STEPS[at ?? -1]];
  view.hidden = !step;
  if (!step || at === undefined) return;
  const isLast = at === STEPS.length - 1;
  const onward = button("", isLast ? "Finish" : "Next", () => {
    hands.goTo(isLast ? undefined : at + 1);
    view.querySelector<HTMLElement>(".primary")?.focus();
  });
  const controls = [
    button("primary", step.action, () => step.act(hands)),
    at > 0 && button("", "Back", () => hands.goTo(at - 1)),
    onward,
    Object.assign(
      button("close", "×", () => hands.goTo(undefined)),
      { ariaLabel: "Close the guide" },
    ),
  ];
  const heading = element("h2", "", element("small", "", `${at + 1} of ${STEPS.length}`), step.title);
  fill(view, element("div", "", heading, element("p", "", ...prose(step.text))), element("nav", "", ...controls));
}

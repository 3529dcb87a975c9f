// Highlighting. The engine says what each piece is; until it answers, the old colours move with the text.
import { type Extension, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, ViewPlugin } from "@codemirror/view";
import type { Requests } from "../protocol";

type Colours = Requests["colours"][1];

/** How far past what is on screen a long file is coloured. */
const MARGIN = 20_000;

const paint = StateEffect.define<Colours>();

const painted = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(marks, { changes, effects }) {
    const colours = effects.find((effect) => effect.is(paint))?.value;
    if (!colours) return marks.map(changes);
    const mark = (noun: string) => Decoration.mark({ class: `is-${noun.replace(" ", "-")}`, inclusiveEnd: true });
    return Decoration.set(colours.map(([from, to, noun]) => mark(noun).range(from, to)));
  },
  provide: (field) => EditorView.decorations.from(field),
});

export function colours(ask: (from: number, to: number) => Promise<Colours | undefined>): Extension {
  const painter = ViewPlugin.define((view) => {
    let [isAsking, isGone] = [false, false];
    // One request at a time, however fast the typing.
    async function repaint(): Promise<void> {
      if (isAsking) return;
      isAsking = true;
      await Promise.resolve();
      const [{ doc }, { from, to }] = [view.state, view.viewport];
      const answer = await ask(Math.max(0, from - MARGIN), to + MARGIN);
      isAsking = false;
      if (isGone) return;
      if (view.state.doc !== doc || Math.abs(view.viewport.from - from) > MARGIN / 2) return repaint();
      if (answer) view.dispatch({ effects: paint.of(answer) });
    }
    void repaint();
    return {
      update({ docChanged, viewportChanged, state }) {
        if (docChanged || (viewportChanged && state.doc.length > MARGIN)) void repaint();
      },
      destroy: () => (isGone = true),
    };
  });
  return [painted, painter];
}

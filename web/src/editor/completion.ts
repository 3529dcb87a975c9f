// No completion is chosen until the user chooses it, so Enter after a whole word never changes the word.
import { acceptCompletion, moveCompletionSelection, selectedCompletion } from "@codemirror/autocomplete";
import type { EditorView } from "@codemirror/view";

/** Takes the completion that is chosen, or else the first. */
export function acceptFirst(view: EditorView): boolean {
  if (!selectedCompletion(view.state)) moveCompletionSelection(true)(view);
  return acceptCompletion(view);
}

// Indentation while typing. Formatting, which the engine does, has the last word.
import { indentService } from "@codemirror/language";
import { EditorState, type Extension } from "@codemirror/state";

const indent = indentService.of((context, offset) => {
  const line = context.lineAt(offset);
  if (line.from === 0) return 0;
  // The line may be one that Enter is about to start.
  const above = context.state.sliceDoc(
    context.state.doc.lineAt(line.from - +(context.simulatedBreak === null)).from,
    line.from,
  );
  const opens = /[{[(]\s*$/.test(above);
  const closes = /^\s*[}\])]/.test(context.textAfterPos(line.from));
  return Math.max(0, context.countColumn(/^[ \t]*/.exec(above)?.[0] ?? "") + context.unit * (+opens - +closes));
});

const habits = {
  commentTokens: { line: "#" },
  closeBrackets: { brackets: ["(", "[", "{", '"'] },
  indentOnInput: /^\s*[}\])]$/,
};

export const indentation: Extension = [indent, EditorState.languageData.of(() => [habits])];

// Indentation while typing. Formatting, which the engine does, has the last word.
import { indentService } from "@codemirror/language";
import { EditorState, type Extension } from "@codemirror/state";

const indent = indentService.of((context, offset) => {
  const line = context.lineAt(offset);
  if (line.from === 0) return 0;
  const above = context.simulatedBreak === line.from ? context.lineAt(line.from, -1) : context.lineAt(line.from - 1);
  const opens = /[{[(]\s*$/.test(above.text);
  const closes = /^\s*[}\])]/.test(context.textAfterPos(line.from));
  return Math.max(0, context.countColumn(/^\s*/.exec(above.text)?.[0] ?? "") + context.unit * (+opens - +closes));
});

const habits = {
  commentTokens: { line: "#" },
  closeBrackets: { brackets: ["(", "[", "{", '"'] },
  indentOnInput: /^\s*[}\])]$/,
};

export const indentation: Extension = [indent, EditorState.languageData.of(() => [habits])];

// Starts `pow lsp`, which does everything but the highlighting.

import { commands, type ExtensionContext, window, workspace } from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

let client: LanguageClient | undefined;

export async function activate(context: ExtensionContext): Promise<void> {
  context.subscriptions.push(
    commands.registerCommand("pow.restart", restart),
    workspace.onDidChangeConfiguration(async (change) => {
      if (change.affectsConfiguration("pow.path")) {
        await restart();
      }
    }),
  );
  await start();
}

export async function deactivate(): Promise<void> {
  const stopping = client;
  client = undefined;
  if (stopping?.isRunning()) {
    await stopping.dispose();
  }
}

async function restart(): Promise<void> {
  await deactivate();
  await start();
}

async function start(): Promise<void> {
  const command = workspace.getConfiguration("pow").get("path", "").trim() || "pow";
  const documentSelector = ["file", "untitled"].map((scheme) => ({ scheme, language: "pow" }));
  client = new LanguageClient("pow", "pow", { command, args: ["lsp"] }, { documentSelector });
  try {
    await client.start();
  } catch {
    void offerSetting();
  }
}

async function offerSetting(): Promise<void> {
  const message = "Cannot start pow. Install it, or give its place in the pow.path setting.";
  if (await window.showErrorMessage(message, "Open the setting")) {
    await commands.executeCommand("workbench.action.openSettings", "pow.path");
  }
}

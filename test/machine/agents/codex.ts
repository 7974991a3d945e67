import { randomUUID } from "node:crypto";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "smol-toml";
import { expect, onTestFinished } from "vitest";
import { json, type Request } from "../../fakes/exchange.ts";
import { serve } from "../../support/index.ts";
import type { Sandbox } from "../../support/sandbox.ts";
import { eventStream, ScriptedModel } from "./model.ts";
import { pinned } from "./programs.ts";
import { eventually, Window } from "./tmux.ts";

/** OpenAI's Responses API. */
class ResponsesApi extends ScriptedModel {
  protected async respond({ path, body }: Request) {
    if (path !== "/v1/responses") return json(404, {});
    const move = await this.nextMove(JSON.parse(body));
    if ("status" in move) return json(move.status, { error: { message: move.message ?? "A scripted failure" } });

    const id = randomUUID();
    const usage = { input_tokens: 100, output_tokens: 10, total_tokens: 110 };
    return eventStream([
      { type: "response.created", response: { id } },
      { type: "response.output_item.done", item: "say" in move ? saying(move.say, id) : calling(move, id) },
      { type: "response.completed", response: { id, usage } },
    ]);
  }
}

function saying(text: string, id: string) {
  return { type: "message", id, role: "assistant", content: [{ type: "output_text", text }] };
}

function calling({ tool, input, namespace = undefined }, id: string) {
  return { type: "function_call", call_id: id, namespace, name: tool, arguments: JSON.stringify(input) };
}

/** Puts the real `codex` on the sandbox's PATH, trusting `folders`, and gives its model. */
export async function installCodex(box: Sandbox, folders: string[] = []): Promise<ScriptedModel> {
  symlinkSync(pinned("codex"), join(box.bin, "codex"));
  const model = await serve(new ResponsesApi());
  box.env.SCRIPTED_KEY = "made-up-key-for-the-scripted-model";
  const provider = { name: "Scripted", base_url: `${model.url}/v1`, wire_api: "responses", env_key: "SCRIPTED_KEY" };
  const config = {
    model: "scripted",
    model_provider: "scripted",
    check_for_update_on_startup: false,
    analytics: { enabled: false },
    model_providers: { scripted: { ...provider, request_max_retries: 0, stream_max_retries: 0 } },
    projects: Object.fromEntries(folders.map((folder) => [folder, { trust_level: "trusted" }])),
  };
  box.write(join(box.userHome, ".codex/config.toml"), stringify(config));
  // Codex runs commands in a login shell, which sets PATH anew.
  box.write(join(box.userHome, ".bash_profile"), `PATH=${box.bin}:$PATH\n`);
  return model;
}

/** An interactive Codex in its default sandbox, whose user trusts the new hooks. */
export async function openCodex(box: Sandbox, cwd: string): Promise<Window> {
  onTestFinished(async () => void (await box.exec("codex", ["app-server", "daemon", "stop"])));
  const window = new Window(box, ["codex"], cwd);
  await window.shows("Trust all and continue");
  await eventually(() => {
    window.press("2");
    expect(window.screen()).toContain("› 2.");
  });
  window.press("Enter");
  await window.shows("scripted default");
  return window;
}

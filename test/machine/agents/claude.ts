import { randomUUID } from "node:crypto";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { json, type Request } from "../../fakes/exchange.ts";
import { serve } from "../../support/index.ts";
import type { Sandbox } from "../../support/sandbox.ts";
import { eventStream, ScriptedModel } from "./model.ts";
import { pinned } from "./programs.ts";
import { Window } from "./tmux.ts";

const MADE_UP_KEY = "made-up-key-for-the-scripted-model";
const ERROR_TYPES = { 400: "invalid_request_error", 401: "authentication_error", 429: "rate_limit_error" };

/** Anthropic's Messages API. */
class MessagesApi extends ScriptedModel {
  protected async respond({ path, body: text }: Request) {
    if (path.endsWith("/count_tokens")) return json(200, { input_tokens: 1 });
    if (path !== "/v1/messages") return json(404, {});
    const body = JSON.parse(text);
    const move = await this.nextMove(body);
    if ("status" in move) {
      const error = { type: ERROR_TYPES[move.status] ?? "api_error", message: move.message ?? "A scripted failure" };
      return json(move.status, { type: "error", error }, { "retry-after": "0" });
    }

    const id = randomUUID().replaceAll("-", "");
    const usage = { input_tokens: ("say" in move && move.inputTokens) || 100, output_tokens: 10 };
    const head = { id: `msg_${id}`, type: "message", role: "assistant", model: body.model, usage };
    const { block, empty, delta, stop_reason } = "say" in move ? saying(move.say) : calling(move, id);
    if (!body.stream) return json(200, { ...head, content: [block], stop_reason });
    return eventStream([
      { type: "message_start", message: { ...head, content: [], stop_reason: null } },
      { type: "content_block_start", index: 0, content_block: { ...block, ...empty } },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason }, usage },
      { type: "message_stop" },
    ]);
  }
}

function saying(text: string) {
  const delta = { type: "text_delta", text };
  return { block: { type: "text", text }, empty: { text: "" }, delta, stop_reason: "end_turn" };
}

function calling({ tool, input }, id: string) {
  const block = { type: "tool_use", id: `toolu_${id}`, name: tool, input };
  const delta = { type: "input_json_delta", partial_json: JSON.stringify(input) };
  return { block, empty: { input: {} }, delta, stop_reason: "tool_use" };
}

/** Puts the real `claude` on the sandbox's PATH, past its first screens in `folders`, and gives its model. */
export async function installClaude(box: Sandbox, folders: string[] = []): Promise<ScriptedModel> {
  symlinkSync(pinned("claude"), join(box.bin, "claude"));
  const model = await serve(new MessagesApi());
  Object.assign(box.env, {
    ANTHROPIC_BASE_URL: model.url,
    ANTHROPIC_API_KEY: MADE_UP_KEY,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    DISABLE_AUTOUPDATER: "1",
  });
  const seen = {
    hasCompletedOnboarding: true,
    customApiKeyResponses: { approved: [MADE_UP_KEY.slice(-20)], rejected: [] },
    projects: Object.fromEntries(folders.map((folder) => [folder, { hasTrustDialogAccepted: true }])),
  };
  box.write(join(box.userHome, ".claude.json"), JSON.stringify(seen));
  return model;
}

/** An interactive Claude Code that asks before it uses a tool, and gives up at the first API error. */
export async function openClaude(box: Sandbox, cwd: string): Promise<Window> {
  const window = new Window(box, ["CLAUDE_CODE_MAX_RETRIES=0", "claude", "--permission-mode", "manual"], cwd);
  await window.shows("❯");
  return window;
}

import { json, type Reply } from "../exchange.ts";
import { FakeServer } from "../server.ts";

export class FakeGitHub extends FakeServer {
  token = "ghp_plantedGitHubSecret0123456789abcdefgh";

  protected respond(): Reply {
    return json(404, { message: "Not Found" });
  }
}

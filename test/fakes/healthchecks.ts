import type { Reply, Request } from "./exchange.ts";
import { FakeServer } from "./server.ts";

const CHECK = "/5f0c1d7e-planted-ping-secret";

export class FakeHealthchecks extends FakeServer {
  readonly pings: ("success" | "fail")[] = [];

  get pingUrl(): string {
    return this.url + CHECK;
  }

  protected respond({ path }: Request): Reply {
    if (path !== CHECK && path !== `${CHECK}/fail`) return { status: 200, body: "OK (not found)" };
    this.pings.push(path === CHECK ? "success" : "fail");
    return { status: 200, body: "OK" };
  }
}

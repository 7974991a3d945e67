import { createHash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { type Exchange, type Reply, send, writeHead } from "./exchange.ts";

/** What happens to a request in place of its usual answer. Pass one to a fake's `fail`. */
export type Fault = (exchange: Exchange) => void | Promise<void>;

export const answerNormally: Fault = async ({ response, answer }) => send(response, await answer());

export const reset: Fault = ({ response }) => {
  // Only TCP can be reset.
  if (response.socket?.remoteAddress) response.socket.resetAndDestroy();
  else response.destroy();
};

export const hang: Fault = () => {};

/** The service acts on the request, but its reply never arrives. */
export const lostReply: Fault = async (exchange) => {
  await exchange.answer();
  await reset(exchange);
};

/** The connection closes half way through the promised length. */
export const cutBody: Fault = async ({ response, answer }) => {
  const whole = await answer();
  writeHead(response, whole);
  response.write(firstHalf(whole), () => response.destroy());
};

/** Half of the body in an otherwise faultless reply, as a buffering proxy passes it on. */
export const cutBodyCleanly: Fault = async ({ response, answer }) => {
  const whole = await answer();
  send(response, { ...whole, body: firstHalf(whole) });
};

export const signInPage: Fault = reply({
  status: 200,
  headers: { "content-type": "text/html" },
  body: "<!doctype html><title>Guest network</title><form><button>Sign in</button></form>",
});

export function reply(fixed: Reply): Fault {
  return ({ response }) => send(response, fixed);
}

export function serverError(status = 502): Fault {
  return reply({ status, headers: { "content-type": "text/html" }, body: `<html><h1>Error ${status}</h1></html>` });
}

export function redirect(origin: string, status = 307): Fault {
  return ({ request, response }) => send(response, { status, headers: { location: origin + request.url } });
}

/** One byte at a time, often enough that no idle timeout fires. */
export function slowDrip(interval = 500): Fault {
  return async ({ response, answer }) => {
    const whole = await answer();
    writeHead(response, whole);
    for (const byte of Buffer.from(whole.body ?? "")) {
      if (response.destroyed) return;
      response.write(Buffer.of(byte));
      await sleep(interval, undefined, { ref: false });
    }
    response.end();
  };
}

/** Fails a share of the requests, each with one of the faults. The same seed gives the same sequence. */
export function atRandom({ seed = 1, share = 0.2, faults = [reset, cutBody, serverError()] } = {}): Fault {
  const random = seededRandom(seed);
  return (exchange) => {
    const chosen = random() < share ? faults[Math.floor(random() * faults.length)] : undefined;
    return (chosen ?? answerNormally)(exchange);
  };
}

export function seededRandom(seed: number): () => number {
  let draws = 0;
  return () => createHash("sha256").update(`${seed}:${draws++}`).digest().readUInt32BE() / 2 ** 32;
}

function firstHalf({ body = "" }: Reply): string | Uint8Array {
  return body.slice(0, body.length / 2);
}

import { once } from "node:events";
import { type AddressInfo, connect } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { createServer } from "node:tls";
import { execa } from "execa";
import type { Sandbox } from "./sandbox.ts";

/** Puts TLS before GitHub and Telegram, with a throwaway certificate for 127.0.0.1 that the sandbox trusts. */
export async function useTls(box: Sandbox): Promise<void> {
  const [key, cert] = [join(box.root, "key.pem"), join(box.root, "cert.pem")];
  const kind = ["-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"];
  const subject = ["-subj", "/CN=loopback", "-addext", "subjectAltName=IP:127.0.0.1"];
  await execa`openssl req ${kind} ${subject} -keyout ${key} -out ${cert}`;
  const before = async ({ port }: { port: number }) => {
    const server = createServer({ key: box.read(key), cert: box.read(cert), noDelay: true }, (client) => {
      pipeline(client, connect({ port, host: "127.0.0.1", noDelay: true }), client, () => {});
    });
    await once(server.listen(0, "127.0.0.1").unref(), "listening");
    return `https://127.0.0.1:${(server.address() as AddressInfo).port}`;
  };
  box.env.NODE_EXTRA_CA_CERTS = cert;
  box.env.GITHUB_API_URL = await before(box.github);
  box.env.TELEGRAM_API_URL = await before(box.telegram);
}

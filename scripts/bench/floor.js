// The least that any beat in Node can do: one GitHub request, then one message.
import { env } from "node:process";

const { GITHUB_API_URL, GH_TOKEN, TELEGRAM_API_URL, TELEGRAM_BOT_TOKEN, TELEGRAM_CHAT_ID } = env;
const { request } = await import(GITHUB_API_URL?.startsWith("https:") ? "node:https" : "node:http");

/** @param {string} url @param {Record<string, string>} headers */
function get(url, headers = {}) {
  return new Promise((resolve, reject) => {
    const sent = request(url, { headers }, (/** @type {import("node:http").IncomingMessage} */ reply) => {
      if (reply.statusCode !== 200) reject(new Error(`HTTP ${reply.statusCode}`));
      reply.resume().on("end", resolve);
    });
    sent.on("error", reject).end();
  });
}

await get(`${GITHUB_API_URL}/user`, { authorization: `token ${GH_TOKEN}`, "user-agent": "floor" });
await get(`${TELEGRAM_API_URL}/bot${TELEGRAM_BOT_TOKEN}/sendMessage?chat_id=${TELEGRAM_CHAT_ID}&text=done`);

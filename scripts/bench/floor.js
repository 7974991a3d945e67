// The least that any beat in Node can do: one GitHub request, then one message.
import { request } from "node:http";

const { GITHUB_API_URL, GH_TOKEN, TELEGRAM_API_URL, TELEGRAM_BOT_TOKEN, TELEGRAM_CHAT_ID } = process.env;

/** @param {string} url @param {Record<string, string>} headers */
function get(url, headers = {}) {
  return new Promise((resolve, reject) => {
    const sent = request(url, { headers }, (reply) => {
      if (reply.statusCode !== 200) reject(new Error(`HTTP ${reply.statusCode}`));
      reply.resume().on("end", resolve);
    });
    sent.on("error", reject).end();
  });
}

await get(`${GITHUB_API_URL}/user`, { authorization: `token ${GH_TOKEN}`, "user-agent": "floor" });
await get(`${TELEGRAM_API_URL}/bot${TELEGRAM_BOT_TOKEN}/sendMessage?chat_id=${TELEGRAM_CHAT_ID}&text=done`);

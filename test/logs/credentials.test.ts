import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { hideCredentials } from "../../src/system/credentials.ts";

const digest = (seed, encoding) => createHash("sha256").update(String(seed)).digest(encoding);
const HEX = digest(0, "hex").slice(0, 36);

test.each([
  ["push with § failed", `ghp_${HEX}`],
  ["§", `ghs_1234_eyJ${HEX}.${HEX}.${HEX}`],
  ["§", `github_pat_${HEX}`],
  ["§", `npm_${HEX}`],
  ["§", `sk-ant-${HEX}`],
  ["§", `xoxb-${HEX}`],
  ["§", `AKIA${HEX.slice(0, 16).toUpperCase()}`],
  ["got §", `eyJ${HEX}.${HEX}.${HEX}`],
  ["bot§", `123456789:${HEX}`],
  ["before\n§\nafter", "-----BEGIN RSA PRIVATE KEY-----\nAAAA\n-----END RSA PRIVATE KEY-----"],
  ["postgres://app:§@db/shop", "p@ss:word"],
  ["redis://:§@cache", "swordfish"],
  ["https://§@github.com/acme/app", HEX],
  ["https://hooks.slack.com/services/§", "T0/B0/abc"],
  ["https://example.com/log?sig=§&se=2027", "abc%2Bdef%3D"],
  ["Authorization: Bearer §", "abc123def"],
  ["authorization: basic §", "YXBwOmh1bnRlcg=="],
  ["DB_PASSWORD=§ make", "swordfish"],
  ["password: §", "swordfish"],
  ["PASSWORD = §", '"two words"'],
  ['{"apiKey": §}', '"abcdefgh"'],
  ["AWS_SECRET_ACCESS_KEY: §", "abc/def"],
  ["SECRET_KEY_BASE=§", HEX],
  ["//registry.example.com/:_authToken=§", "abcdef"],
  ["token: §", "3f9a1c77"],
  ["Error: the token § has expired", HEX],
  ["deploy --api-key § --fast", "abcdef"],
  ["curl -u app:§ example.com", "swordfish"],
  ["docker login -u app -p §", "swordfish"],
  ["mysql -u root -p§", "swordfish"],
])("%j hides its credential", (place, credential) => {
  expect(hideCredentials(place.replace("§", credential))).toBe(place.replace("§", "[secret]"));
});

test("nearly every random key is hidden, with nothing to name it", () => {
  const keys = Array.from({ length: 1000 }, (_, seed) => digest(seed, "base64").slice(0, 40));
  expect(keys.filter((key) => hideCredentials(key) !== "[secret]").length).toBeLessThan(30);
});

test.each([
  "SyntaxError: Unexpected token '<'",
  "Unexpected token: punc",
  "Property 'password' is missing in type '{ password: string }'",
  "FAILED tests/test_token.py::test_secret::test_password[empty] - KeyError: 'token'",
  "test auth::token::refreshes_secret ... FAILED",
  "--- FAIL: TestOAuth2TokenRefresh/WithHTTP2AndTLS13 (0.00s)",
  "● login › rejects a wrong password",
  "packages/react-dom/src/__tests__/ReactDOMFragmentRefs-test.js",
  "/Users/runner/work/S3Kit/S3Kit/Sources/V4/EC2Api.swift:4:1: error: no such module",
  `HEAD is now at ${digest(1, "hex").slice(0, 40)}`,
  "pip install flask-sqlalchemy-migrations-extra task-runner-for-long-pipelines",
  "error: option --token is required",
  "  GH_TOKEN: ***",
  "https://example.com:8080/users/@app",
])("%j stays as it is", (line) => {
  expect(hideCredentials(line)).toBe(line);
});

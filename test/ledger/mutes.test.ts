import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { loadMutes, removeMute, saveMute } from "../../src/ledger/mutes.ts";
import { sandbox } from "../support/index.ts";

const SAMPLE = { id: "k3f9a", marks: ["9001"], until: 1803906000000, by: "reviewer" };

test("the sample of version 1 opens", () => {
  expect(loadMutes(fileURLToPath(new URL("../samples/mutes", import.meta.url)))).toEqual({
    mutes: [SAMPLE],
    faults: [],
  });
});

test.each([
  ['{"version":2,"id":"k3f9a"}', "written by a newer heartbeat"],
  ['{"version":1,"id":"k3', "is damaged"],
])("%s mutes nothing, spoils no other mute and is left alone", async (content, fault) => {
  const box = await sandbox();
  const folder = box.path("mutes");
  box.write("mutes/k3f9a.json", content);
  saveMute(folder, { ...SAMPLE, id: "other" });

  expect(loadMutes(folder)).toEqual({ mutes: [{ ...SAMPLE, id: "other" }], faults: [expect.stringContaining(fault)] });
  expect(() => saveMute(folder, SAMPLE)).toThrow(fault);
  expect(() => removeMute(folder, "k3f9a")).toThrow(fault);
  expect(box.read("mutes/k3f9a.json")).toBe(content);
});

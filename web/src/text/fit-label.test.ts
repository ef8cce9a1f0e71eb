import assert from "node:assert/strict";
import { test } from "node:test";
import { fitLabel } from "./fit-label";

const fit = (name: string, room: number) => fitLabel(name, room, (text) => [...text].length);

test("a label loses its package, then its receiver, then its end", () => {
  const labels = [18, 17, 12, 4, 1].map((room) => fit("net/http.(*conn).serve", room));
  assert.deepEqual(labels, ["http.(*conn).serve", "(*conn).serve", "serve", "ser…", ""]);
});

test("a label loses its arguments before its own name", () => {
  const labels = [45, 30, 24].map((room) => fit("std::vector<std::string>::push_back(T const&)", room));
  assert.deepEqual(labels.slice(1), ["std::vector<…>::push_back(…)", "vector<…>::push_back(…)"]);
  assert.equal(labels[0].length, 45);
});

test("a label is never cut inside a character", () => {
  assert.equal(fit("𝑓𝑔𝑓𝑔𝑓", 3), "𝑓𝑔…");
});

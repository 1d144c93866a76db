// Seeded random browsing, checked against a plain model of what the person did.

import assert from "node:assert/strict";
import { test } from "node:test";

import { resultUrl, Rig, searchUrl } from "./rig.js";

const PROMPTS = ["modal", "popup", "panel", "band", "none"];

function generator(seed) {
  let value = seed * 7919 + 1;
  const next = () => (value = (value * 48_271) % 2_147_483_647) / 2 ** 31;
  const below = (count) => Math.floor(next() * count);
  return { below, pick: (list) => list[below(list.length)] };
}

/** Each tab is a history of entries. An entry of a visit has that visit, and the open page. */
function browse(seed) {
  const { below, pick } = generator(seed);
  const rig = new Rig({ prompt: PROMPTS[seed % PROMPTS.length] });
  const tabs = new Map([[1, { history: [], page: null }]]);
  const [visits, pages] = [[], []];
  let [front, focused, serial] = [1, true, 1];

  function enter(tab, visit) {
    tab.page = { visit, step: visit.steps++, attention: 0, exit: undefined };
    pages.push(tab.page);
  }
  function leave(tab, exit) {
    if (tab.page) tab.page.exit = exit;
    tab.page = null;
  }
  function addTab() {
    tabs.set(++serial, { history: [], page: null });
    return tabs.get(serial);
  }
  function visitResult(tab, aside) {
    if (!tab.history.at(-1)?.query) return;
    const visit = { position: below(3), steps: 0 };
    const url = resultUrl(visit.position);
    visits.push(visit);
    const target = aside ? addTab() : tab;
    rig.click(front, visit.position, aside ? pick(["aside", "menu"]) : "plain");
    if (aside) rig.openTab(front, serial, url);
    else rig.go(front, url);
    target.history.push({ url, visit });
    enter(target, visit);
  }

  const actions = [
    (tab) => visitResult(tab, false),
    (tab) => visitResult(tab, true),
    function search(tab) {
      const query = `q${++serial}`;
      leave(tab, "new_query");
      tab.history.push({ url: searchUrl(query), query });
      rig.search(front, query, pick(["typed", "link", "query"]));
    },
    function follow(tab) {
      const url = `https://private.test/${++serial}`;
      const visit = tab.page?.visit;
      if (tab.history.at(-1)?.query) rig.click(front, null, "plain", url);
      rig.go(front, url);
      leave(tab, "link");
      tab.history.push({ url, visit });
      if (visit) enter(tab, visit);
    },
    function type(tab) {
      const url = `https://private.test/${++serial}`;
      leave(tab, "typed");
      tab.history.push({ url });
      rig.go(front, url, "typed");
    },
    function back(tab) {
      if (tab.history.length < 2) return;
      const visit = tab.page?.visit;
      tab.history.pop();
      const entry = tab.history.at(-1);
      leave(tab, "back");
      rig.go(front, entry.url, "history");
      if (entry.query) rig.read(front, entry.query);
      if (visit && entry.visit === visit) enter(tab, visit);
    },
    function reload(tab) {
      const entry = tab.history.at(-1);
      if (entry) rig.go(front, entry.url, "reload");
      if (entry?.query) rig.read(front, entry.query);
    },
    function close() {
      if (tabs.size < 2) return;
      const id = pick([...tabs.keys()]);
      leave(tabs.get(id), "closed_tab");
      tabs.delete(id);
      rig.close(id);
      if (id === front) rig.show((front = pick([...tabs.keys()])), focused);
    },
    () => rig.show((front = pick([...tabs.keys()])), (focused = below(4) > 0)),
    () => rig.give({ type: "woke" }),
    function answer() {
      const visit = pick(rig.events("visit"))?.visit;
      const type = pick(["seen", "rated", "dismissed"]);
      if (rig.question(front)) rig.give({ type, visit, value: "yes", since: 0, buttons: [] });
    },
  ];

  for (let turn = 0; turn < 120; turn++) {
    pick(actions)(tabs.get(front));
    const ms = below(3500);
    const covered = ["modal", "popup"].includes(rig.question(front)?.kind);
    const { page } = tabs.get(front);
    if (page && focused && !covered) page.attention += ms;
    rig.wait(ms, 2000);
  }
  for (const tab of tabs.values()) leave(tab, "closed_browser");
  const kept = JSON.stringify(rig.state);
  rig.give({ type: "browser_closed" });
  return { rig, visits, pages, kept };
}

const runs = Array.from({ length: 60 }, (_, seed) => browse(seed));

test("the runs hold enough of everything to prove something", () => {
  const exits = new Set(runs.flatMap(({ rig }) => rig.exits()));
  assert.equal(exits.size, 6);
  assert.ok(runs.flatMap(({ rig }) => rig.events("rating")).length > 20);
  assert.ok(runs.flatMap(({ rig }) => rig.pages()).some(({ shown }) => !shown));
});

test("every visit and page is recorded, with its exit and its attention", () => {
  for (const { rig, visits, pages } of runs) {
    const recorded = rig.events("visit");
    assert.deepEqual(
      recorded.map(({ position }) => position),
      visits.map(({ position }) => position),
    );
    assert.deepEqual(
      rig.pages().map((page) => [page.visit, page.step, page.exit, page.attention_ms]),
      pages.map((p) => [recorded[visits.indexOf(p.visit)].visit, p.step, p.exit, p.attention]),
    );
  }
});

test("events are numbered without a gap, and follow what they refer to", () => {
  for (const { rig } of runs) {
    const known = new Set();
    rig.sent.forEach(({ event: { seq, type, data } }, index) => {
      assert.equal(seq, index + 1);
      if (type === "search" || type === "visit") known.add(data[type]);
      for (const id of [data.search, data.visit]) assert.ok(!id || known.has(id));
    });
  }
});

test("a visit is rated at most once, and only after it and its prompt were shown", () => {
  for (const { rig } of runs) {
    const rated = rig.events("rating").map(({ visit }) => visit);
    assert.equal(new Set(rated).size, rated.length);
    for (const id of rated) {
      assert.ok(rig.pages().some(({ visit, shown }) => visit === id && shown));
      assert.ok(rig.events("prompt").some(({ visit }) => visit === id));
    }
  }
});

test("no address beyond a result is sent or kept", () => {
  for (const { rig, kept } of runs) {
    assert.doesNotMatch(JSON.stringify(rig.sent) + kept, /private/);
  }
});

test("the state does not grow with a long study", () => {
  const rig = new Rig({ prompt: "panel" });
  const sizeAfter = (searches) => {
    for (let i = 0; i < searches; i++) {
      rig.search(1, `q${rig.now}`);
      rig.open(1, 0);
      rig.wait(4000, 4000);
    }
    return JSON.stringify(rig.state).length;
  };
  const full = sizeAfter(510);
  assert.ok(sizeAfter(300) < full * 1.05);
});

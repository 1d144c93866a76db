// The toolbar's pop-up. It also opens as a tab, from the prompt's link and after a restart.

import { ask, attempt, byId, onPress, requestSites } from "./controls.js";

/** @import { Standing } from "../messages" */

const ACTIVITIES = {
  recording: "Recording",
  paused: "Paused: nothing is recorded",
  waiting: "Not recording yet",
  finished: "Finished: nothing more is recorded",
  left: "You have left the study",
};

const preset = ask("preset");
let collector = "";
let leaving = location.hash === "#leave";

/** @param {number | null} deadline */
function timeLeft(deadline) {
  if (deadline === null) return "";
  const seconds = Math.max(0, Math.ceil((deadline - Date.now()) / 1000));
  if (seconds >= 2 * 86_400) return `${Math.floor(seconds / 86_400)} days left`;
  if (seconds >= 2 * 3600) return `${Math.floor(seconds / 3600)} hours left`;
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")} left`;
}

/**
 * Only where it differs, or a screen reader would say it again each second.
 * @param {string} id
 * @param {string} text
 */
function write(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

/** @param {Standing["settings"]} settings */
function drawTasks({ tasks, task }) {
  const items = tasks.map(({ name, text, done }) => {
    const item = Object.assign(document.createElement("li"), { textContent: text, dir: "auto" });
    item.classList.toggle("done", done);
    if (name === task) item.ariaCurrent = "step";
    return item;
  });
  const shown = [...byId("tasks").children];
  if (items.length !== shown.length || items.some((item, i) => !item.isEqualNode(shown[i]))) {
    byId("tasks").replaceChildren(...items);
  }
}

async function draw() {
  const standing = await ask("standing");
  byId("outside").hidden = standing !== null;
  byId("inside").hidden = standing === null;
  write("title", standing?.settings.study.title ?? "Search study");
  collector = standing?.collector ?? (await preset) ?? "";
  byId("preset").hidden = !collector;
  if (!standing) return;

  const { activity, settings } = standing;
  const over = activity === "finished" || activity === "left";
  byId("standing").className = `standing ${activity}`;
  write("activity", ACTIVITIES[activity]);
  write("time", timeLeft(standing.deadline));
  write("host", new URL(collector).host);
  write("contact", settings.study.contact);
  drawTasks(settings);
  byId("task-list").hidden = over || !settings.tasks.length;
  byId("pause").hidden = activity !== "recording";
  byId("resume").hidden = activity !== "paused";
  byId("leave").hidden = over;
  byId("choices").hidden = leaving && !over;
  byId("leaving").hidden = !leaving || over;
  byId("unsent").hidden = standing.unsent < 10 && !(standing.unsent && activity !== "recording");
}

/** @param {string} url */
const open = (url) => chrome.tabs.create({ url });

/** @param {boolean} asked */
async function confirmLeaving(asked) {
  leaving = asked;
  await draw();
  byId(asked ? "stay" : "leave").focus();
}

/** @type {Record<string, () => unknown>} */
const ACTIONS = {
  begin: () => open(`${collector}/`),
  study: () => open(`${collector}/continue`),
  data: () => open(chrome.runtime.getURL("pages/data.html")),
  pause: () => ask("pause"),
  resume: () => requestSites().then(() => ask("resume")),
  leave: () => confirmLeaving(true),
  stay: () => confirmLeaving(false),
  "leave-keep": () => ask("leave"),
  "leave-erase": () => ask("erase"),
};
for (const [id, action] of Object.entries(ACTIONS)) {
  onPress(byId(id), async () => {
    await action();
    await draw();
  });
}

attempt(draw);
ask("refresh");
setInterval(draw, 1000);

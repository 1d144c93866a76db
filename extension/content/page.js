// Runs last, and again whenever the background has news: asks what this page should be doing,
// and starts or stops the other scripts. Only those that the page needs have been injected.

/* global MandorvolIndicators, MandorvolPrompt, MandorvolSearch */

/** @type {{ask: () => Promise<void>, shared: import("../messages").Shared}} */
var MandorvolPage;

MandorvolPage ??= (() => {
  /** @typedef {import("../messages").ContentMessage} Message */
  /** @typedef {import("../messages").View} View */

  /** @type {Map<string, {signature: string, stop: AbortController}>} */
  const running = new Map();
  /** @type {import("../messages").Shared} */
  const shared = { prompt: null, pointedAt: false, leaving: false, blocked: false, moved: false };
  let current = "";
  let asked = 0;
  let answered = 0;

  /**
   * Resolves to nothing once the extension has been removed.
   * @param {Message} message
   */
  async function tell(message) {
    try {
      return await chrome.runtime.sendMessage(message);
    } catch {
      if (!chrome.runtime?.id) follow(null);
      return undefined;
    }
  }

  /**
   * Keep one job running for as long as what it is given stays the same.
   * @param {string} name
   * @param {unknown} given false or null where the job should not run
   * @param {(signal: AbortSignal) => void} start
   */
  function keep(name, given, start) {
    const signature = JSON.stringify(given);
    if (running.get(name)?.signature === signature) return;
    running.get(name)?.stop.abort();
    running.delete(name);
    if (!given) return;
    const stop = new AbortController();
    running.set(name, { signature, stop });
    start(stop.signal);
  }

  /** @param {View | null} view */
  function follow(view) {
    const { token = "", engine = null, measure = false, question = null } = view ?? {};
    if (current && view && token !== current) shared.moved = true;
    if (token !== current) shared.clear?.();
    current = token;
    keep("search", engine && "MandorvolSearch" in globalThis && [token, engine], (signal) => {
      if (engine) MandorvolSearch.watch(engine, token, tell, signal);
    });
    keep("measure", measure && "MandorvolIndicators" in globalThis && token, (signal) =>
      MandorvolIndicators.measure(token, tell, signal),
    );
    keep("prompt", question && "MandorvolPrompt" in globalThis && [token, question], (signal) => {
      if (question) MandorvolPrompt.show(question, tell, signal);
    });
  }

  async function ask() {
    const number = ++asked;
    const view = await tell({ type: "hello", url: location.href });
    if (number < answered) return;
    answered = number;
    if (view !== undefined) follow(view);
  }

  /**
   * The back/forward cache keeps the page as it is left, so it is left clean.
   * @param {PageTransitionEvent} event
   */
  function onHide({ isTrusted }) {
    if (!isTrusted) return;
    shared.leaving = true;
    follow(null);
    shared.leaving = false;
  }

  /** @param {PageTransitionEvent} event */
  function onShow({ isTrusted, persisted }) {
    if (isTrusted && persisted) ask();
  }

  function listen() {
    addEventListener("pagehide", onHide);
    addEventListener("pageshow", onShow);
  }

  listen();
  // A page that writes itself anew (document.open) erases every listener, ours included.
  new MutationObserver((changes) => {
    if (!changes.some(({ removedNodes }) => removedNodes.length)) return;
    listen();
    if (!current) return;
    follow(null);
    ask();
  }).observe(document, { childList: true });
  /** @type {any} */ (window).navigation?.addEventListener(
    "currententrychange",
    (/** @type {Event & {navigationType: string | null}} */ { isTrusted, navigationType: how }) => {
      if (!isTrusted || !how || !(running.size || asked > answered)) return;
      const activated = navigator.userActivation.isActive;
      tell({ type: "moved", url: location.href, how, activated });
    },
  );

  return { ask, shared };
})();

void MandorvolPage.ask();

// On a result page: reports its results, also those added later, and every click that leaves it.

/* global MandorvolResults */
/* exported MandorvolSearch */
var MandorvolSearch = (() => {
  /** @typedef {NonNullable<ReturnType<typeof MandorvolResults.read>>} Found */

  const QUIET_MS = 400;
  /** How long results may take to be drawn after the page or its address has changed. */
  const DRAWING_MS = 3000;

  /**
   * @param {string} text
   * @param {number} most characters, so that no page can make an event too large to be stored
   */
  const cut = (text, most) => text.slice(0, most);

  /** @param {Found} found */
  const subjectOf = ({ query, page, offset }) => JSON.stringify([query, page, offset]);

  /** @param {Found} found */
  const titlesOf = ({ results }) => JSON.stringify(results.map(({ title }) => title));

  /**
   * @param {Found} found
   * @returns {import("../messages").Reading}
   */
  function readingOf({ query, page, offset, hasAds, hasSummary, results }) {
    const snippetLength = Math.min(1000, Math.floor(30_000 / results.length));
    return {
      query: cut(query, 2000),
      page,
      offset,
      hasAds,
      hasSummary,
      results: results.map(({ position, title, url, snippet }) => ({
        position,
        title: cut(title, 1000),
        url: url && cut(url, 8000),
        snippet: snippet && cut(snippet, snippetLength),
      })),
    };
  }

  /**
   * @param {import("../protocol").Engine} engine
   * @param {string} token
   * @param {(message: import("../messages").ContentMessage) => unknown} tell
   * @param {AbortSignal} signal
   */
  function watch(engine, token, tell, signal) {
    /** @type {Found | null} */
    let told = null;
    let doubted = { subject: "", since: 0, reported: false };
    /** @type {ReturnType<typeof setTimeout> | undefined} */
    let timer;
    const changes = new MutationObserver(() => lookAfter(QUIET_MS));

    /** @param {number} delay */
    function lookAfter(delay) {
      changes.disconnect();
      clearTimeout(timer);
      timer = setTimeout(look, delay);
    }

    /** @param {boolean} [now] the person is leaving by a link, so nothing more will be drawn */
    function look(now = false) {
      if (!now && (document.readyState === "loading" || document.hidden)) return null;
      changes.observe(document, { childList: true, subtree: true });
      const found = MandorvolResults.read(document, location.href, engine);
      if (!found) return null;
      const subject = subjectOf(found);
      const known = told !== null && subject === subjectOf(told);
      const sameList = told !== null && titlesOf(found) === titlesOf(told);
      // A single-page engine changes its address first, and its results later.
      if (found.state === "unreadable" ? !known : sameList && !known) {
        if (doubted.subject !== subject) {
          doubted = { subject, since: performance.now(), reported: false };
        }
        const left = doubted.since + DRAWING_MS - performance.now();
        if (left > 0 && !now) {
          clearTimeout(timer);
          timer = setTimeout(look, left);
          return null;
        }
        if (found.state === "unreadable" && !doubted.reported) {
          doubted.reported = true;
          tell({ type: "unreadable", token });
        }
      }
      if (found.state === "unreadable") return null;
      const sameExtras = told?.hasAds === found.hasAds && told.hasSummary === found.hasSummary;
      if (!known || !sameList || !sameExtras) {
        const hrefs = found.results.map(({ links }) =>
          links.filter((link) => link instanceof HTMLAnchorElement).map(({ href }) => href),
        );
        tell({ type: "read", token, reading: readingOf(found), hrefs });
      }
      return (told = found);
    }

    /**
     * @param {HTMLAnchorElement} link
     * @returns {number | null}
     */
    function positionOf(link) {
      // Engines rewrite a link as it is pressed, which can hide that it is a result's twin.
      const earlier = told?.results.find(({ links }) => links.includes(link));
      const results = look(true)?.results ?? [];
      const unmoved = earlier && results[earlier.position]?.title === earlier.title;
      const result = results.find(({ links }) => links.includes(link));
      return (result ?? (unmoved ? earlier : null))?.position ?? null;
    }

    /** @param {MouseEvent | KeyboardEvent} event */
    function onPress(event) {
      const pointing = event instanceof MouseEvent;
      if (!event.isTrusted || !(pointing || event.key === "Enter")) return;
      if (pointing && event.type === "auxclick" && event.button !== 1) return;
      const link = event
        .composedPath()
        .find((node) => node instanceof HTMLAnchorElement && node.href !== "");
      const anchor = /** @type {HTMLAnchorElement | undefined} */ (link);
      // Enter on a link is followed by a click.
      if (anchor && !pointing) return;
      const aside = event.type === "auxclick" || event.ctrlKey || event.metaKey || event.shiftKey;
      /** @type {import("../messages").Click} */
      const click = {
        id: `${Date.now()}-${Math.random()}`,
        token,
        at: Date.now(),
        position: anchor ? positionOf(anchor) : null,
        href: anchor?.href ?? null,
        how: event.type === "contextmenu" ? "menu" : aside ? "aside" : "plain",
        pointer: pointing && event.detail ? { x: event.clientX, y: event.clientY } : null,
      };
      chrome.storage.local.set({ click });
      tell({ type: "clicked", click });
    }

    const options = { capture: true, passive: true, signal };
    for (const type of /** @type {const} */ (["click", "auxclick", "contextmenu", "keydown"])) {
      addEventListener(type, onPress, options);
    }
    for (const type of ["DOMContentLoaded", "visibilitychange"]) {
      addEventListener(type, () => look(), options);
    }
    // Style sheets decide which results are visible, and they may come late.
    addEventListener("load", () => lookAfter(QUIET_MS), { signal });
    signal.addEventListener("abort", () => {
      changes.disconnect();
      clearTimeout(timer);
    });
    look();
  }

  return { watch };
})();

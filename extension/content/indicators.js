// On a page of a visit: counts what the person does. Only amounts leave the page: never which
// key, which text or which element. Whatever is done to the prompt is left out.

/* global MandorvolPage, MandorvolProperties */
/* exported MandorvolIndicators */
var MandorvolIndicators = (() => {
  /** @typedef {import("../messages").Counts} Counts */

  /** Each report also wakes a background that was stopped. */
  const REPORT_MS = 2000;
  /** A longer rest ends a stroke of the mouse, or a scroll. */
  const REST_MS = 300;
  const SCROLL_REST_MS = 600;
  const MODIFIERS = ["Shift", "Control", "Alt", "AltGraph", "Meta"];

  const noCounts = () => ({
    scroll_count: 0,
    mouse_distance: 0,
    mouse_ms: 0,
    click_count: 0,
    key_count: 0,
    selection_count: 0,
    copy_count: 0,
    print_count: 0,
  });

  /**
   * How far down the bottom of the view has come, from 0 to 1.
   * @param {Element | null} scroller
   */
  function depthIn(scroller) {
    if (!scroller?.scrollHeight) return 0;
    const depth = (scroller.scrollTop + scroller.clientHeight) / scroller.scrollHeight;
    return Math.max(0, Math.min(1, Math.round(depth * 1000) / 1000));
  }

  /** The page's own scroller, or the pane that stands in for it in an application's layout. */
  function mainScroller() {
    const root = document.scrollingElement;
    if (root && root.scrollHeight > root.clientHeight + 1) return root;
    let pane = document.elementFromPoint(innerWidth * 0.6, innerHeight / 2);
    for (; pane; pane = pane.parentElement) {
      const tall = pane.clientHeight > innerHeight / 2 && pane.scrollHeight > pane.clientHeight + 1;
      if (tall && /auto|scroll/.test(getComputedStyle(pane).overflowY)) return pane;
    }
    return root;
  }

  /**
   * @param {string} token
   * @param {(message: import("../messages").ContentMessage) => unknown} tell
   * @param {AbortSignal} signal
   */
  function measure(token, tell, signal) {
    // A PDF or an image is shown by the browser's own page, which says nothing about it.
    const isHtml = /html/.test(document.contentType);
    const { shared } = MandorvolPage;
    const fetched = !shared.moved;
    let counts = noCounts();
    let touched = false;
    let moved = false;
    let everTouched = false;
    /** Whether the page's sizes may have changed since the last report. */
    let stale = true;
    let depth = 0;
    let [scrolledAt, printedAt, tabbedAt] = [-Infinity, -Infinity, -Infinity];
    /** Whether the person has done anything since the last scroll. If not, it is the page's. */
    let driven = false;
    /** @type {unknown[]} */
    let selected = [];
    /** @type {import("../messages").Point | null} */
    let pointer = null;
    // A stroke counts only once it has ended, since it may turn out to lead to the prompt.
    let stroke = { distance: 0, ms: 0, at: -Infinity, forPrompt: false };

    function endStroke() {
      if (!stroke.forPrompt) {
        counts.mouse_distance += Math.round(stroke.distance);
        counts.mouse_ms += Math.round(stroke.ms);
      }
      stroke = { distance: 0, ms: 0, at: -Infinity, forPrompt: false };
    }

    /** @param {boolean} [sized] false once the document may show the next page already */
    function report(sized = true) {
      if (signal.aborted || performance.now() - stroke.at > REST_MS) endStroke();
      let properties = {};
      if (isHtml && sized && stale && document.readyState !== "loading") {
        // While images are still coming the page is shorter than it will be.
        if (document.readyState === "complete" && !document.hidden) noteDepth();
        properties = MandorvolProperties.read(fetched);
        stale = document.readyState !== "complete" || document.hidden;
      }
      const videos = [...document.getElementsByTagName("video")];
      const playing = videos.some((video) => !video.paused && !video.loop);
      tell({
        type: "measured",
        token,
        measures: {
          counts: isHtml ? counts : {},
          properties: { ...properties, ...(depth > 0 && { scroll_depth: depth }) },
          touched,
          playing,
          pointer: moved ? pointer : null,
        },
      });
      counts = noCounts();
      touched = moved = false;
    }

    function noteDepth() {
      depth = Math.max(depth, depthIn(mainScroller()));
    }

    /**
     * Listen to what the person does to the page itself.
     * @template {keyof DocumentEventMap} T
     * @param {T} type
     * @param {(event: DocumentEventMap[T]) => void} listener
     */
    function on(type, listener) {
      addEventListener(
        type,
        (event) => {
          if (!event.isTrusted || shared.blocked || event.target === shared.prompt) return;
          listener(/** @type {DocumentEventMap[T]} */ (event));
        },
        { capture: true, passive: true, signal },
      );
    }

    function noteInput() {
      touched = driven = true;
      // The background tells a link from a redirect by this, so it must know before either.
      if (!everTouched) report();
      everTouched = true;
    }

    function noteSelection() {
      const selection = getSelection();
      const now = selection?.type === "Range" ? [selection.anchorNode, selection.anchorOffset] : [];
      if (now.some((part, i) => part !== selected[i])) counts.selection_count += 1;
      selected = now;
    }

    on("pointerdown", noteInput);
    on("mouseup", noteSelection);
    on("keyup", noteSelection);
    for (const type of /** @type {const} */ (["click", "auxclick"])) {
      on(type, ({ detail }) => {
        // Without detail it comes from a key, or from a label passing its click on.
        if (detail) counts.click_count += 1;
        touched = true;
        endStroke();
        report();
      });
    }
    on("keydown", (event) => {
      if (!event.repeat && !MODIFIERS.includes(event.key)) counts.key_count += 1;
      tabbedAt = event.key === "Tab" ? event.timeStamp : -Infinity;
      if (event.key !== "Tab") noteInput();
    });
    on("copy", () => {
      if (navigator.userActivation.isActive || selected.length) counts.copy_count += 1;
    });
    const options = { capture: true, passive: true, signal };
    /** @param {Event} event */
    const noteWheel = ({ isTrusted }) => (driven ||= isTrusted);
    // The wheel and `scroll` both fire with every frame: one turn for each scroll is enough.
    const awaitWheel = () => addEventListener("wheel", noteWheel, { ...options, once: true });
    awaitWheel();
    addEventListener(
      "scrollend",
      ({ isTrusted, timeStamp }) => {
        if (!isTrusted) return;
        if (driven && timeStamp - scrolledAt > SCROLL_REST_MS) counts.scroll_count += 1;
        if (driven) scrolledAt = timeStamp;
        driven = false;
        awaitWheel();
        noteDepth();
      },
      options,
    );
    addEventListener(
      "mousemove",
      ({ isTrusted, timeStamp, clientX: x, clientY: y }) => {
        if (!isTrusted) return;
        if (timeStamp - stroke.at > REST_MS) endStroke();
        else if (pointer) {
          stroke.distance += Math.hypot(x - pointer.x, y - pointer.y);
          stroke.ms += timeStamp - stroke.at;
        }
        stroke.forPrompt ||= shared.blocked || shared.pointedAt;
        stroke.at = timeStamp;
        pointer = { x, y };
        moved = true;
      },
      options,
    );
    addEventListener(
      "focusin",
      ({ target, timeStamp }) => {
        if (target !== shared.prompt || timeStamp - tabbedAt > REST_MS || !counts.key_count) return;
        counts.key_count -= 1;
        tabbedAt = -Infinity;
      },
      options,
    );
    addEventListener(
      "beforeprint",
      ({ isTrusted, timeStamp }) => {
        // A preview is drawn again for each change of its options.
        if (!isTrusted || timeStamp - printedAt < 30_000) return;
        printedAt = timeStamp;
        counts.print_count += 1;
        report();
      },
      options,
    );
    // Chromium does not always tell the background when another program takes the focus.
    for (const type of ["focus", "blur"]) {
      addEventListener(type, (event) => event.isTrusted && tell({ type: "focus_changed" }), {
        signal,
      });
    }
    addEventListener("visibilitychange", () => report(), options);
    addEventListener("load", () => report(), { signal });

    const timer = setInterval(() => document.hidden || report(), REPORT_MS);
    signal.addEventListener("abort", () => {
      clearInterval(timer);
      report(shared.leaving);
    });
    // A later page of a single-page site is not drawn yet when its address changes.
    if (fetched && document.readyState === "complete") report();
  }

  return { measure };
})();

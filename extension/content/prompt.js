// How the prompt behaves: it stays on top, says when it was really seen, and takes one rating,
// from a press that the person meant, on a card that they could see.

/* global MandorvolCard, MandorvolPage, MandorvolRoom */
/* exported MandorvolPrompt */
var MandorvolPrompt = (() => {
  /** @typedef {import("../messages").Button} Button */
  /** @typedef {import("../messages").Point} Point */

  /** Nobody reads and answers faster than this, so an earlier press was meant for the page. */
  const ARMING_MS = 400;
  const RETRY_MS = 200;
  const DOUBLE_CLICK_MS = 600;
  const PRESSES = ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "dblclick"];
  const ON_TOP = ":popover-open, :modal";

  /** @param {HTMLElement} button */
  function boxOf(button) {
    const { left, right, top, bottom } = button.getBoundingClientRect();
    const value = /** @type {Button} */ (button.getAttribute("value"));
    return { value, left, right, top, bottom };
  }

  /** The second half of a double click must not land on what lay beneath the card. */
  function swallowSecondClick() {
    const options = { capture: true, signal: AbortSignal.timeout(DOUBLE_CLICK_MS) };
    for (const type of /** @type {const} */ (["mousedown", "mouseup", "click", "dblclick"])) {
      addEventListener(
        type,
        (event) => {
          if (event.detail < 2) return;
          event.preventDefault();
          event.stopImmediatePropagation();
        },
        options,
      );
    }
  }

  /**
   * @param {import("../messages").Question} question
   * @param {(message: import("../messages").ContentMessage) => Promise<unknown>} tell
   * @param {AbortSignal} withdrawn the background no longer asks this
   */
  function show(question, tell, withdrawn) {
    const { visit, kind } = question;
    const { shared } = MandorvolPage;
    const { host, root, card, body, answers, close, leave, thanks } = MandorvolCard.draw(question);
    const dialog = card instanceof HTMLDialogElement ? card : null;
    const removal = new AbortController();
    const { signal } = removal;
    const fit = kind === "panel" || kind === "band" ? MandorvolRoom.make(card, kind, signal) : null;
    /** @type {Element[]} What the page had in the top layer when the card went above it. */
    let beneath = [];
    /** @type {Point | null} */
    let pointer = null;
    let armedAt = Infinity;
    let pressedAt = -Infinity;
    let [seen, answered, unobscured] = [false, false, false];
    /** @type {ReturnType<typeof setTimeout> | undefined} */
    let timer;

    /** While the page has a modal dialog open, nothing outside it takes clicks. */
    const pageDialog = () =>
      dialog ? undefined : [...document.querySelectorAll("dialog:modal")].at(-1);

    const isPlaced = () =>
      host.parentNode === (pageDialog() ?? document.documentElement) &&
      card.matches(ON_TOP) &&
      (!dialog && document.fullscreenElement !== null
        ? true
        : [...document.querySelectorAll(ON_TOP)].every((other) => beneath.includes(other)));

    function isInView() {
      if (document.hidden || !isPlaced()) return false;
      const { left, top, right, bottom, width, height } = card.getBoundingClientRect();
      return (
        card.checkVisibility({ opacityProperty: true, visibilityProperty: true }) &&
        Math.min(left, top, innerWidth - right, innerHeight - bottom) > -2 &&
        width >= 100 &&
        height >= 40 &&
        card.contains(root.elementFromPoint(left + width / 2, top + height / 2))
      );
    }

    /** @param {number} at */
    function arm(at) {
      armedAt = at;
      for (const button of answers) button.setAttribute("aria-disabled", `${at === Infinity}`);
    }

    /** First in the document, so that one Tab reaches it, and last in the top layer. */
    function raise() {
      if (!document.body) return;
      host.remove();
      host.getAttributeNames().forEach((name) => host.removeAttribute(name));
      const holder = pageDialog();
      if (holder) holder.append(host);
      else document.body.before(host);
      beneath = [...document.querySelectorAll(ON_TOP)];
      if (dialog) {
        dialog.close();
        dialog.showModal();
        // With the focus on no button, a stray Enter presses none.
        dialog.focus();
      } else card.showPopover();
      Object.assign(shared, { prompt: host, blocked: dialog !== null });
      fit?.();
    }

    /** @param {number} delay */
    function settleAfter(delay) {
      arm(Infinity);
      clearTimeout(timer);
      timer = setTimeout(settle, delay);
    }

    /** Put the card in view, and arm it once it has stayed there for a moment. */
    function settle() {
      if (signal.aborted) return;
      if (!isPlaced() || host.hasAttributes()) raise();
      if (document.hidden) return;
      if (!isInView()) return settleAfter(RETRY_MS);
      const appeared = performance.now();
      timer = setTimeout(() => {
        if (!isInView()) return settleAfter(0);
        const since = performance.now() - appeared;
        if (!seen) tell({ type: "seen", visit, since, buttons: answers.map(boxOf), pointer });
        seen = true;
        arm(performance.now());
      }, ARMING_MS);
    }

    function check() {
      if (!isPlaced() || host.hasAttributes()) settleAfter(shared.prompt === host ? RETRY_MS : 0);
    }

    function remove() {
      removal.abort();
      clearTimeout(timer);
      dialog?.close();
      host.remove();
      if (shared.prompt !== host) return;
      Object.assign(shared, { prompt: null, pointedAt: false, blocked: false });
    }

    /** @param {Event} event */
    function dismiss({ isTrusted }) {
      if (!isTrusted) return;
      if (!answered) tell({ type: "dismissed", visit });
      swallowSecondClick();
      remove();
    }

    /** @param {MouseEvent} event */
    async function rate({ isTrusted, detail, timeStamp, currentTarget }) {
      const meant = detail <= 1 && (detail ? pressedAt : timeStamp) >= armedAt;
      if (!isTrusted || !meant || answered) return;
      if (!isInView()) return settleAfter(0);
      answered = true;
      const value = /** @type {Button} */ (/** @type {HTMLButtonElement} */ (currentTarget).value);
      const saving = tell({ type: "rated", visit, value });
      if (dialog) {
        swallowSecondClick();
        return remove();
      }
      await saving;
      // The band keeps its height, so that the page does not jump.
      if (kind === "band") card.style.minHeight = `${card.offsetHeight}px`;
      thanks.textContent = question.wording.thanks;
      if (root.activeElement) thanks.focus();
      body.hidden = true;
    }

    for (const button of answers) button.addEventListener("click", rate);
    close.addEventListener("click", dismiss);
    leave.addEventListener("click", ({ isTrusted, detail, timeStamp }) => {
      const meant = detail <= 1 && (answered || timeStamp >= armedAt);
      if (isTrusted && meant) tell({ type: "wants_out" });
    });
    card.addEventListener("pointerenter", () => (shared.pointedAt = true));
    card.addEventListener("pointerleave", () => (shared.pointedAt = false));
    card.addEventListener("pointerdown", ({ timeStamp }) => (pressedAt = timeStamp));
    card.addEventListener("keydown", (event) => {
      if (event.key === "Escape" && kind !== "modal") dismiss(event);
    });
    // The page's own shortcuts and click handlers have no business with the card.
    for (const type of [...PRESSES, "keydown", "keyup", "keypress"]) {
      card.addEventListener(type, (event) => event.stopPropagation());
    }

    // Only the first move says where the pointer was: later ones are the way to the answer.
    // Without any, the background knows where it was left on the page before.
    addEventListener(
      "mousemove",
      ({ isTrusted, clientX: x, clientY: y }) => {
        if (isTrusted) pointer = { x, y };
      },
      { capture: true, once: true, signal },
    );

    const changes = new MutationObserver(check);
    changes.observe(host, { attributes: true });
    if (document.documentElement) changes.observe(document.documentElement, { childList: true });
    addEventListener("toggle", check, { capture: true, signal });
    addEventListener("visibilitychange", () => settleAfter(0), { capture: true, signal });
    // Chromium also tells of a cover that the page keeps in a shadow root of its own.
    const covers = new IntersectionObserver(
      (entries) => {
        const was = unobscured;
        unobscured = /** @type {any} */ (entries.at(-1)).isVisible === true;
        if (!was || unobscured || answered || document.hidden || document.fullscreenElement) return;
        raise();
        settleAfter(0);
      },
      /** @type {IntersectionObserverInit} */ ({ trackVisibility: true, delay: 200 }),
    );
    covers.observe(card);
    // A dialog that is taken off the page takes the card along, with no event.
    const collapses = new ResizeObserver(() => host.isConnected || check());
    collapses.observe(card);
    signal.addEventListener("abort", () => {
      for (const observer of [changes, covers, collapses]) observer.disconnect();
    });

    // The thanks stay until the person closes them or moves on.
    withdrawn.addEventListener("abort", () => answered || remove());
    shared.clear?.();
    shared.clear = remove;
    settle();
  }

  return { show };
})();

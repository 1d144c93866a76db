// Makes room for the panel or the band, so that it lies beside the page and not over it.

/* exported MandorvolRoom */
var MandorvolRoom = (() => {
  /**
   * @param {HTMLElement} surface
   * @param {"panel" | "band"} kind
   * @param {AbortSignal} signal gives the room back
   */
  function make(surface, kind, signal) {
    /** @type {Array<() => void>} */
    let undo = [];
    /** @type {Set<Element>} */
    const shifted = new Set();
    let size = 0;
    /** @type {ReturnType<typeof setTimeout> | undefined} */
    let timer;

    /**
     * @param {Element} element
     * @param {Record<string, string>} styles
     */
    function restyle(element, styles) {
      const { style } = /** @type {HTMLElement} */ (element);
      for (const [name, value] of Object.entries(styles)) {
        const old = [style.getPropertyValue(name), style.getPropertyPriority(name)];
        undo.push(() => style.setProperty(name, old[0], old[1]));
        style.setProperty(name, value, "important");
      }
    }

    function giveBack() {
      for (const action of undo.reverse()) action();
      undo = [];
      shifted.clear();
      size = 0;
    }

    function shrinkPage() {
      const root = document.documentElement;
      if (kind === "panel") {
        const width = `calc(100% - ${size}px)`;
        restyle(root, { "margin-left": `${size}px`, width, position: "relative" });
      } else if (root.scrollHeight > innerHeight + 1 || document.readyState === "loading") {
        const room = `${size}px`;
        restyle(root, { height: "auto", "padding-bottom": room, "scroll-padding-bottom": room });
      } else {
        restyle(root, { height: `calc(100% - ${size}px)`, "min-height": "0" });
      }
    }

    /** Fixed headers, menus and cookie bars take no notice of the page's margin. */
    function shiftFixed() {
      const { width, height, bottom } = surface.getBoundingClientRect();
      const points = [0.02, 0.5, 0.98].map((share) =>
        kind === "panel" ? [width / 4, height * share] : [width * share, bottom - 24],
      );
      const beneath = new Set(points.flatMap(([x, y]) => document.elementsFromPoint(x, y)));
      for (const element of beneath) {
        if (shifted.has(element) || element.parentElement === document.documentElement) continue;
        const { position, marginLeft, marginBottom } = getComputedStyle(element);
        if (position !== "fixed") continue;
        shifted.add(element);
        const rest = `calc(100% - ${size}px)`;
        restyle(
          element,
          kind === "panel"
            ? { "margin-left": `calc(${marginLeft} + ${size}px)`, "max-width": rest }
            : { "margin-bottom": `calc(${marginBottom} + ${size}px)`, "max-height": rest },
        );
      }
    }

    /**
     * Nor do parts sized by the window (100vw, 100vh), whose far edge would be out of reach.
     * @param {Element} element
     */
    function shrinkWindowSized(element) {
      if (!(element instanceof HTMLElement)) return;
      const style = getComputedStyle(element);
      const [side, unit, own, whole] =
        kind === "panel"
          ? ["width", "vw", element.offsetWidth, innerWidth]
          : ["height", "vh", element.offsetHeight, innerHeight];
      // Nothing small holds a part of that size, and what is larger is meant to be scrolled.
      if ((own < whole / 2 && style.display !== "contents") || own > whole + 1) return;
      if (own >= whole - 1 && style.position !== "fixed") {
        const least = parseFloat(style.getPropertyValue(`min-${side}`)) >= whole - 1;
        restyle(element, { [least ? `min-${side}` : side]: `calc(100${unit} - ${size}px)` });
        const hidden = kind === "panel" ? size - element.getBoundingClientRect().left : 0;
        if (hidden > 1 && hidden <= size) {
          restyle(element, { "margin-left": `calc(${style.marginLeft} + ${hidden}px)` });
        }
      }
      for (const child of element.children) shrinkWindowSized(child);
    }

    /** @param {number} delay */
    function shiftAfter(delay) {
      clearTimeout(timer);
      timer = setTimeout(() => {
        shiftFixed();
        // A page that scrolls comes out from under the band by itself.
        const scrolls = document.documentElement.scrollHeight > innerHeight + 1;
        if (size && (kind === "panel" || !scrolls)) shrinkWindowSized(document.body);
        // Some bars become fixed only once the page is scrolled or clicked.
        for (const type of ["scrollend", "click"]) {
          addEventListener(type, shiftLater, { once: true, signal });
        }
      }, delay);
    }

    const shiftLater = () => shiftAfter(2000);

    function fit() {
      const wanted = kind === "panel" ? surface.offsetWidth : surface.offsetHeight;
      if (wanted === size || !wanted) return;
      giveBack();
      size = wanted;
      shrinkPage();
      shiftAfter(300);
    }

    function refit() {
      if (kind === "band") giveBack();
      fit();
      shiftAfter(300);
    }

    const resizes = new ResizeObserver(() => requestAnimationFrame(() => signal.aborted || fit()));
    resizes.observe(surface);
    addEventListener("load", refit, { signal });
    addEventListener("beforeprint", giveBack, { signal });
    addEventListener("afterprint", fit, { signal });
    signal.addEventListener("abort", () => {
      resizes.disconnect();
      clearTimeout(timer);
      giveBack();
    });
    return fit;
  }

  return { make };
})();

// The sizes of a page. What is not known is left out, and never given as 0.

/* exported MandorvolProperties */
var MandorvolProperties = (() => {
  const SCRIPT_TYPE = /^(|module|(text|application)\/(x-)?(java|ecma)script)$/i;

  /** @type {WeakMap<HTMLScriptElement, number>} */
  const sizes = new WeakMap();

  /**
   * Bytes, or null where the browser keeps the size of another site's script to itself.
   * @param {HTMLScriptElement} script
   */
  function sizeOf(script) {
    if (sizes.has(script)) return sizes.get(script) ?? null;
    const [timing] = script.src ? performance.getEntriesByName(script.src, "resource") : [];
    const size = script.src
      ? /** @type {PerformanceResourceTiming | undefined} */ (timing)?.decodedBodySize || null
      : new TextEncoder().encode(script.text).length;
    if (size) sizes.set(script, size);
    return size;
  }

  /**
   * @param {boolean} fetched whether this page is the document that the browser fetched, and not
   *   a later page of a single-page site
   * @returns {import("../messages").Properties}
   */
  function read(fetched) {
    if (document.readyState === "loading") return {};
    const scripts = [...document.scripts]
      .filter(({ type, noModule }) => SCRIPT_TYPE.test(type.trim()) && !noModule)
      .map(sizeOf);
    const unsized = scripts.filter((size) => size === null).length;
    const total = scripts.reduce((/** @type {number} */ sum, size) => sum + (size ?? 0), 0);
    const [timing] = /** @type {PerformanceNavigationTiming[]} */ (
      performance.getEntriesByType("navigation")
    );
    const description = document.querySelector('meta[name="description" i]');
    return {
      ...(fetched && timing?.decodedBodySize > 0 && { file_size: timing.decodedBodySize }),
      ...((total > 0 || unsized === 0) && { script_length: total }),
      unsized_scripts: unsized,
      image_count: document.images.length,
      description_length: [...(description?.getAttribute("content") ?? "").trim()].length,
    };
  }

  return { read };
})();

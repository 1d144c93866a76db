// The look of the prompt, which all four kinds share. It lies in a closed shadow root and in the
// top layer, where the page's styles cannot reach it.

/* exported MandorvolCard */
var MandorvolCard = (() => {
  const STYLE = `
    :host { all: initial !important; display: contents !important; }
    * { box-sizing: border-box; }
    [hidden] { display: none !important; }
    .card {
      position: fixed; padding: 0; border: 0; overflow: auto; overscroll-behavior: contain;
      color: var(--text); background: var(--paper); outline: 0;
      font: 15px/1.4 system-ui, sans-serif; text-align: start; overflow-wrap: anywhere;
    }
    header {
      display: flex; align-items: center; gap: 8px; padding: 10px 16px; min-height: 44px;
      color: var(--on-colour); background: var(--colour); font-weight: 600;
    }
    header svg { flex: none; width: 20px; height: 20px; fill: none; stroke: currentColor;
      stroke-width: 2.2; stroke-linecap: round; stroke-linejoin: round; }
    header span { flex: 1; }
    .body { display: grid; gap: 14px; padding: 18px 16px; }
    p, h2 { margin: 0; }
    h2 { font-size: 17px; font-weight: 600; line-height: 1.3; text-wrap: pretty; }
    .result { display: -webkit-box; -webkit-box-orient: vertical; -webkit-line-clamp: 3;
      overflow: hidden; margin-top: -4px; }
    .result::before { content: open-quote / ""; }
    .result::after { content: close-quote / ""; }
    .answers { display: grid; gap: 8px; }
    button { font: inherit; color: inherit; background: none; border: 0; cursor: pointer; }
    button:focus-visible { outline: 3px solid var(--text); outline-offset: 2px; }
    .answers button {
      min-height: 44px; padding: 6px 10px; border: 2px solid var(--colour); border-radius: 8px;
      font-weight: 600; user-select: none;
    }
    .answers button:hover { color: var(--on-colour); background: var(--colour); }
    .quiet { padding: 4px 0; font-size: 13px; text-decoration: underline; }
    .declined { justify-self: center; }
    .close { flex: none; width: 28px; height: 28px; padding: 4px; margin: -4px;
      margin-inline-end: -8px; border-radius: 6px; }
    .close:hover { background: color-mix(in srgb, currentColor 20%, transparent); }
    .close:focus-visible { outline-color: var(--on-colour); outline-offset: -2px; }
    .thanks { padding: 18px 16px; font-size: 17px; font-weight: 600; outline: 0; }
    .thanks:empty { padding: 0; }
    footer {
      display: flex; flex-wrap: wrap; align-items: center; justify-content: space-between;
      gap: 0 16px; padding: 8px 16px; font-size: 13px;
      color: color-mix(in srgb, var(--text) 75%, var(--paper));
      border-top: 1px solid color-mix(in srgb, var(--text) 15%, var(--paper));
    }
    dialog.card {
      inset: 0; margin: auto; width: 490px; max-width: calc(100% - 24px);
      max-height: calc(100% - 24px); border-radius: 12px;
      box-shadow: 0 0 0 1px #fff4, 0 16px 48px #0007;
    }
    dialog::backdrop { background: #10151c99; }
    dialog .answers, .band .answers { grid-template-columns: repeat(3, minmax(max-content, 1fr)); }
    .panel { inset: 0 auto 0 0; margin: 0; width: min(220px, 30vw); min-width: 130px;
      height: 100%; border-right: 1px solid var(--colour); }
    .panel:popover-open { display: flex; flex-direction: column; }
    .panel footer { margin-top: auto; }
    .band { inset: auto 0 0 0; margin: 0; width: 100%; max-height: 50%;
      border-top: 1px solid var(--colour); }
    .band:popover-open { display: flex; }
    .band header { flex: none; }
    .band .body { display: flex; flex: 1; flex-wrap: wrap; align-items: center; gap: 6px 20px;
      padding: 10px 16px; }
    .band .result { display: none; }
    .band .thanks:not(:empty) { flex: 1; align-self: center; }
    .band footer { flex-direction: column; flex-wrap: nowrap; align-items: end;
      justify-content: center; border: 0; max-width: 22%; text-align: end; }
    .band > .close { align-self: center; margin: 0 8px; }
    .close svg { width: 20px; height: 20px; stroke: currentColor;
      stroke-width: 2.2; stroke-linecap: round; }
    .band > .close:focus-visible { outline-color: var(--text); }
    @media (max-width: 900px) {
      .band header { flex-direction: column; justify-content: center; max-width: 90px;
        padding: 8px; font-size: 13px; text-align: center; }
      .band header span { flex: none; }
      .band footer span { display: none; }
    }
    @media (max-height: 480px) {
      .card { font-size: 14px; }
      h2 { font-size: 15px; }
      header { min-height: 36px; padding: 6px 12px; }
      .body { gap: 8px; padding: 10px 12px; }
      footer { padding: 4px 12px; }
      .answers { gap: 6px; }
      .answers button { min-height: 34px; padding-block: 2px; }
      .panel .result, .panel footer span { display: none; }
    }
    @media (forced-colors: active) { .card { border: 2px solid; } }
    @media print { .card { display: none !important; } }
  `;
  const MAGNIFIER = "M17 10A7 7 0 1 1 3 10a7 7 0 0 1 14 0M15.5 15.5L21 21M7 10l2.2 2.2L13 8";
  const CROSS = "M6 6l12 12M18 6L6 18";

  /**
   * Built node by node: the study's words and the result's title stay text.
   * @param {string} tag
   * @param {Record<string, string>} attributes
   * @param {...(Node | string | false)} children
   */
  function element(tag, attributes, ...children) {
    const svg = tag === "svg" || tag === "path";
    const space = svg ? "http://www.w3.org/2000/svg" : "http://www.w3.org/1999/xhtml";
    const node = /** @type {HTMLElement} */ (document.createElementNS(space, tag));
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
    node.append(...children.filter((child) => child !== false));
    return node;
  }

  /** @param {string} d */
  const icon = (d) =>
    element("svg", { viewBox: "0 0 24 24", "aria-hidden": "true" }, element("path", { d }));

  /**
   * Black or white, whichever reads better on a colour.
   * @param {string} colour
   */
  const textOn = (colour) => `lch(from ${colour} clamp(8, (50 - l) * 1000, 100) 0 0)`;

  /** @param {import("../messages").Question} question */
  function draw({ kind, result, study, wording }) {
    const popsUp = kind === "modal" || kind === "popup";
    /** @param {import("../messages").Button} value @param {string} label */
    const answer = (value, label, look = "") =>
      element("button", { type: "button", value, class: look, "aria-disabled": "true" }, label);
    const rated = [
      answer("yes", wording.yes),
      answer("partially", wording.partially),
      answer("no", wording.no),
    ];
    const declined = wording.decline ? [answer("declined", wording.decline, "quiet declined")] : [];
    const close = element("button", { class: "close", "aria-label": wording.close }, icon(CROSS));
    const leave = element("button", { class: "quiet" }, wording.leave);
    const thanks = element("p", { class: "thanks", role: "status", tabindex: "-1" });
    const body = element(
      "div",
      { class: "body" },
      element("h2", { id: "question" }, wording.question),
      element("p", { class: "result", id: "result" }, element("bdi", {}, result)),
      element("div", { class: "answers", role: "group", "aria-labelledby": "question" }, ...rated),
      ...declined,
    );
    const heading = element("span", { id: "heading" }, wording.heading);
    const card = element(
      popsUp ? "dialog" : "aside",
      {
        class: `card ${kind}`,
        lang: wording.language,
        dir: "auto",
        "aria-labelledby": popsUp ? "heading question" : "heading",
        ...(popsUp
          ? { tabindex: "-1", closedby: "none", "aria-describedby": "result" }
          : { popover: "manual" }),
      },
      element("header", {}, icon(MAGNIFIER), heading, ["popup", "panel"].includes(kind) && close),
      body,
      thanks,
      element("footer", {}, element("span", {}, element("bdi", {}, study)), leave),
      kind === "band" && close,
    );
    card.style.setProperty("--colour", wording.colour);
    card.style.setProperty("--paper", wording.background);
    card.style.setProperty("--on-colour", textOn(wording.colour));
    card.style.setProperty("--text", textOn(wording.background));

    const host = element("mandorvol-prompt", {});
    const root = host.attachShadow({ mode: "closed" });
    // A strict Content-Security-Policy can forbid a style element, but not this.
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(STYLE);
    root.adoptedStyleSheets = [sheet];
    root.append(card);
    return { host, root, card, body, answers: [...rated, ...declined], close, leave, thanks };
  }

  return { draw };
})();

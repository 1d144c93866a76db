// What the background, the content scripts and the extension's pages say to each other.

import type { Engine, Page, Rating, Settings, Wording } from "./protocol";

export type Button = Rating["value"];
export type Point = { x: number; y: number };

/** What a tab's content scripts should be doing now. */
export interface View {
  /** Names what the tab shows. A message that carries an older token is about an earlier page. */
  token: string;
  engine: Engine | null;
  measure: boolean;
  question: Question | null;
}

export interface Question {
  visit: string;
  kind: Exclude<Settings["prompt"], "none">;
  result: string;
  study: string;
  wording: Wording;
}

export interface Reading {
  query: string;
  page: number;
  offset: number;
  hasAds: boolean;
  hasSummary: boolean;
  results: Array<{ position: number; title: string; url: string | null; snippet: string | null }>;
}

/** A click anywhere on a result page. Clicks beside the results keep those from being blamed. */
export interface Click {
  id: string;
  token: string;
  at: number;
  position: number | null;
  href: string | null;
  how: "plain" | "aside" | "menu";
  pointer: Point | null;
}

/** Amounts since the last report. */
export type Counts = Partial<
  Record<Exclude<Extract<keyof Page, `${string}_count` | `mouse_${string}`>, "image_count">, number>
>;

/** Values that replace the earlier ones. */
export type Properties = Pick<
  Page,
  | "file_size"
  | "image_count"
  | "script_length"
  | "unsized_scripts"
  | "description_length"
  | "scroll_depth"
>;

export interface Measures {
  counts: Counts;
  properties: Properties;
  touched: boolean;
  playing: boolean;
  pointer: Point | null;
}

export type ButtonBox = { value: Button; left: number; right: number; top: number; bottom: number };

export type PromptMessage =
  | { type: "seen"; visit: string; since: number; buttons: ButtonBox[]; pointer: Point | null }
  | { type: "dismissed"; visit: string }
  | { type: "rated"; visit: string; value: Button };

export type ContentMessage =
  | { type: "hello"; url: string }
  | { type: "moved"; url: string; how: string; activated: boolean }
  /** `hrefs` has the addresses of each result's links, which may be the engine's redirects. */
  | { type: "read"; token: string; reading: Reading; hrefs: string[][] }
  | { type: "unreadable"; token: string }
  | { type: "clicked"; click: Click }
  | { type: "measured"; token: string; measures: Measures }
  | { type: "focus_changed" | "wants_out" }
  | PromptMessage;

/** What the content scripts of one document know of each other. */
export interface Shared {
  prompt: Element | null;
  /** Takes the prompt away, also one that is only saying thanks. */
  clear?: () => void;
  /** The pointer is on the prompt. */
  pointedAt: boolean;
  /** The document itself is going, so it still shows the page that was measured. */
  leaving: boolean;
  /** A pop-up covers the page. */
  blocked: boolean;
  /** The document has gone on to show another page, as single-page sites do. */
  moved: boolean;
}

/** What the toolbar shows. */
export interface Standing {
  collector: string;
  code: string;
  settings: Settings;
  activity: "recording" | "paused" | "waiting" | "finished" | "left";
  deadline: number | null;
  unsent: number;
}


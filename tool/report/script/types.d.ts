/* The data that html.c puts into the page, and the types that the modules share. */

type Evidence = {
  target: string;
  suite: string;
  sdk: string | null;
  result: string;
  summary: string;
  thin: boolean;
  headroom: number | null;
  failure_rate_below: number | null;
  detail: string | null;
};
type Claim = { name: string; state: string; reason: string; next: string | null };

/** What is known even of a workaround that is gone. */
type Placed = { kind: string; file: string; providers?: string[]; owners?: string[] };

/** As in the JSON format, less what is absent. `source` and `proof` are indexes into the report's lists. */
type Finding = Placed & {
  id: string;
  rule: string;
  line: number;
  column: number;
  name: string;
  enabled_name?: string;
  test?: string;
  source: number;
  value_text?: string;
  guards?: string[];
  platforms?: string[];
  comment?: string;
  stated_reason?: string;
  sdk_version?: string;
  tickets?: string[];
  added?: { commit: string; date: string; author: string; subject: string };
  hold?: string;
  obstacle?: string;
  masked_by?: string;
  verdict?: string;
  reason?: string;
  help?: string;
  change?: string;
  narrowed?: true;
  narrowing?: string;
  proposed_text?: string;
  notes?: string[];
  evidence?: Evidence[];
  proof?: number;
};

/** `count` workarounds that were added on one day and removed on another. */
type Lifetime = Placed & { from: string | null; until: string | null; count: number };
type Trend = {
  unit: "day" | "month" | "quarter";
  complete: boolean;
  periods: { name: string; start: string }[];
  end: string;
  sdk_upgrades: { date: string; version: string }[];
  lifetimes: Lifetime[];
};
type Step = { day: string; added: number; removed: number; total: number };

type DiffLine = [sign: string, number: number, text: string, ids: string[]];
type Provenance = {
  repository: string;
  url: string | null;
  commit: string | null;
  commits_url: string | null;
  changed_files: number;
};
type PageData = {
  provenance: Provenance;
  verified: boolean;
  confidence: string | null;
  branch: string | null;
  patch: string | null;
  left_out: number;
  findings: Finding[];
  proofs: Claim[][];
  diff: { file: string; lines: DiffLine[] }[];
  sources: { url: string | null; lines: Record<number, string> }[];
  trend?: Trend;
};

/** The parameters of the address's fragment. */
type State = Record<string, string>;
/** Where a reader was in a view: how far its top lay from the window's, and the ids of the opened findings. */
type Place = { top: number; pages: number; opened: (string | undefined)[]; focus: [part: string, stop: number] | null };
type View = {
  key: string;
  name: string;
  isOffered: () => boolean;
  drawView: (state: State, findings: Finding[]) => void;
};

type Content = string | number | Node | Node[] | null | undefined;
/** A file or directory. */
type Entry = { path: string; isFile: boolean; findings: Finding[] };
/** A row of a table. `only` is the filter that leaves its findings; a directory `isOpened` in the same view. */
type Group = { name: string; only: State; isOpened: boolean; findings: Finding[] };
type Box = { x: number; y: number; width: number; height: number };

// What the data files hold. The C files of the parent folder write them.

interface Commit {
  sha: string;
  subject?: string | null;
  date?: number;
  tags?: string[];
  /** In data/commits.js: a release that is not on the main line. */
  off_line?: boolean;
}

interface Testbed {
  cpu?: string | null;
  cores?: number;
  memory_bytes?: number;
  kernel?: string | null;
  governor?: string | null;
  compiler?: string | null;
  flags?: string | null;
  pinned?: boolean;
  pinned_cpu?: number;
  niceness?: number;
}

/** One metric of one benchmark. */
interface Quantity {
  name: string;
  metric: string;
  unit: string;
  higher_is_better: boolean | null;
}

interface Candle {
  low: number;
  open: number;
  value: number;
  close: number;
  high: number;
}

/** What `wick history` gives as JSON, and from `drift` on, more. */
interface Change {
  /** The first commit at the new level. */
  commit: string;
  /** null: from zero. */
  change: number | null;
  verdict: 'regressed' | 'improved' | 'inconclusive';
  /** The last commit at the old level. */
  from: string;
  /** No unmeasured commit lies between the two. */
  exact: boolean;
  subject: string | null;
  /** In the series' testbeds, if only one of several machines saw it. */
  testbed?: number;
  drift: boolean;
  /** How many commits have been measured since. */
  age: number;
  date: number;
  tags: string[];
  from_tags: string[];
  /** An unconfirmed move has none. */
  state?: AlertState;
}

type AlertState = 'open' | 'expected' | 'bug' | 'noise' | 'recovered';

/** data/alerts.js holds a list of these as "alerts", the newest first. */
interface Alert {
  commit: string;
  subject: string | null;
  date: number;
  verdict: Change['verdict'];
  state: AlertState;
  note: string | null;
  link: string | null;
  awaits_bisect: boolean;
  culprit: string | null;
  /** Worst first. */
  changes: AlertChange[];
  /** Oldest first. */
  history: Remark[];
}

interface AlertChange extends Quantity, Omit<Change, 'age' | 'date' | 'tags' | 'from_tags'> {
  tag?: string;
  from_tag?: string;
  before: number;
  after: number;
  state: AlertState;
}

interface Remark {
  made_at: number;
  state: AlertState | null;
  note: string | null;
  link: string | null;
  author: string | null;
  bisect: boolean;
  culprit: string | null;
}

/** data/overview.js */
interface Overview {
  project: string;
  repository: string | null;
  generated: number;
  /** From a server: changes with the results. */
  stamp: string | null;
  commit_count: number;
  release_count: number;
  /** A change counts as recent for this many measured commits. */
  recent_commits: number;
  head?: Commit;
  /** The commits that have a file under data/matrix, the latest first. */
  matrix_commits: Commit[];
  series: SeriesSummary[];
  failures: Failure[];
  /** Those for the worse. */
  open_alerts: number;
}

interface SeriesSummary extends Quantity {
  id: string;
  value: number;
  /** The commit of `value`, if that is not the head. */
  last_seen?: string;
  recent: number[];
  /** The last few, newest first. */
  changes: Change[];
  /** A move at the newest commits, which may yet turn out to be a spike. */
  unconfirmed?: Change;
  /** The name of its Failure. */
  failing?: string;
}

interface Failure {
  /** A benchmark's, or a whole suite's. */
  name: string;
  message: string;
  since: Commit;
  commits: number;
}

interface PullRequest {
  number: number;
  title: string | null;
  branch: string | null;
  author: string | null;
}

/** data/comparisons.js holds a list of these as "comparisons", the newest first. */
interface ComparisonSummary {
  id: string;
  base: string | null;
  head: string | null;
  subject: string | null;
  pull?: PullRequest;
  verdict: string;
  needs_look: boolean;
  measured_at: number;
  regressed: number;
  improved: number;
}

/** data/state.js, which only a server has */
interface ServerState {
  stamp: string;
  signed_in: boolean;
  can_write: boolean;
  is_public: boolean;
  /** Those that the reader may open. */
  projects: string[];
}

/** data/commits.js */
interface Commits {
  /** How many the store had. */
  runs: number;
  commits: Commit[];
  releases: Commit[];
}

/** Points in columns. Those of the candle are left out where every point is a single value. */
interface Track {
  /** Indices into the list of the same name in data/commits.js. */
  at: number[];
  /** The median, as measured. */
  raw: number[];
  low?: number[];
  open?: number[];
  close?: number[];
  high?: number[];
  ratio?: (number | null)[];
  testbed: number[];
  /** Values compare only within a group. */
  group: number[];
}

/** data/series/ID.js */
interface Series extends Quantity {
  id: string;
  /** As in the data/commits.js that it goes with. */
  runs: number;
  testbeds: Testbed[];
  commits: Track;
  releases: Track;
  /** The SHAs that data/samples/ID.js holds. */
  sampled: string[];
  /** Newest first. */
  changes: Change[];
  unconfirmed?: Change;
}

/** data/releases.js */
interface Releases {
  releases: Commit[];
  /** For each, the index of the one that it is judged against; its own if there is none. */
  bases: number[];
  /** A cell has a verdict where it compares with the release before. A null change is from zero. */
  series: (Quantity & {
    cells: [value: number | null, change?: number | null, verdict?: string][];
  })[];
}

/** data/pairs.js, which only a static site has, like the next */
interface Pairs {
  /** Those that have a file data/pairs/BASE-HEAD.js. */
  judged: string[];
  commits_per_file: number;
}

/** data/values/NUMBER.js. A series may come several times. */
interface Values {
  series: { id: string; points: [commit: number, group: number, value: number][] }[];
}

/** 0 and null mean "not known". */
interface Result extends Quantity, Candle {
  id: string;
  cold: number;
  items: number;
  library: string | null;
}

/** data/samples/ID.js holds a list of these as "results", the latest first. */
interface SampledResult extends Result {
  commit: Commit;
  testbed: Testbed;
  values: number[];
}

/** data/matrix/SHA.js */
interface Matrix {
  testbed: Testbed;
  results: (Result & { failure: string | null; skipped: boolean })[];
  rankings: Ranking[];
}

/** As `wick show` gives it in JSON. */
interface Ranking {
  fixture: string;
  variant: string | null;
  in_turns: boolean;
  codecs: Entrant[];
}

type Score = 'encode' | 'decode' | 'round_trip' | 'size' | 'size_zlib' | 'size_zstd';

interface Entrant extends Partial<Record<Score, Placing>> {
  label: string;
  mode: string | null;
  library: string | null;
  baseline: boolean;
  loses: string | null;
}

interface Placing {
  value: number;
  /** 0 for the baseline. */
  rank: number;
  tied: boolean;
  ratio: number;
  interval?: [number, number];
}

/** data/comparisons/ID.js and data/pairs/BASE-HEAD.js */
interface ComparisonFile {
  headline: string;
  comparison: Comparison;
}

/** What `wick compare` gives as JSON. */
interface Comparison {
  verdict: string;
  needs_look: boolean;
  base: string | null;
  head: string | null;
  pull?: PullRequest;
  base_commit?: Commit;
  head_commit?: Commit;
  head_is_dirty: boolean;
  paired: boolean;
  measured_at: number;
  seconds: number;
  testbed: Testbed;
  base_libraries: string[];
  head_libraries: string[];
  benchmarks: ComparisonRow[];
  notes: string[];
  errors: string[];
  anchor?: string | null;
  drift?: Comparison | null;
}

interface ComparisonRow extends Quantity {
  verdict: string;
  change: number | null;
  interval: [number | null, number | null];
  infinite_change?: '+' | '-';
  rounds: number;
  threshold: number;
  gates: boolean;
  doubt?: string;
  waived?: boolean;
  /** Present if slow calls make the change. */
  tail?: object;
  base: (Candle & { mean: number | null }) | null;
  head: (Candle & { mean: number | null }) | null;
  note?: string | null;
  causes?: Cause[];
  flame_graph?: string | null;
}

interface Cause {
  function: string;
  file?: string | null;
  line?: number | null;
  unit?: 'count' | 'ns';
  base: number;
  head: number;
}

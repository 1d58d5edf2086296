// Preformatted table rows that the game sends to the editor's debugger. editor/debugger/table.gd renders them.

export interface TableRow {
  /** The editor sends this back when the row is selected or toggled. */
  readonly key: string;
  readonly cells: readonly string[];
  /** The nesting level. A row's parent is the nearest preceding row with a lower `depth`. */
  readonly depth?: number;
  readonly icon?: string;
  readonly checked?: boolean;
  /** The fill of the row's bar, from 0 to 1. */
  readonly bar?: number;
  readonly dim?: boolean;
}

/** Formats 1234567.891 as "1,234,567.89". `Intl` is not available in every runtime. */
export function formatNumber(value: number): string {
  const [integer, fraction] = String(Math.round(value * 100) / 100).split(".");
  return integer.replace(/\B(?=(\d{3})+$)/g, ",") + (fraction ? `.${fraction}` : "");
}

export function formatBytes(bytes: number): string {
  const power = Math.min(3, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return power === 0 ? `${bytes} B` : `${(bytes / 1024 ** power).toFixed(1)} ${"KMG"[power - 1]}iB`;
}

export function formatMs(ms: number): string {
  return `${ms.toFixed(ms < 10 ? 3 : 1)} ms`;
}

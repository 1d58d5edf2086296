const formatter = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

/** Three significant digits, which exceeds the precision of a benchmark. */
export function formatNumber(value: number): string {
  return formatter.format(value);
}

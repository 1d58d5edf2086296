import { formatNumber } from "./format-number.ts";
import type { LoadedSuite, Measurement } from "./types.ts";

const [WIDTH, LABEL_WIDTH, BAR_WIDTH, ROW_HEIGHT, TOP] = [820, 290, 450, 26, 62];
const escapeXml = (text: string): string => text.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);

/** An SVG bar chart of one case, as speed: the longest bar is the fastest. GodotECS rows are highlighted. */
export function renderChart(suite: LoadedSuite, results: Measurement[]): string {
  const rows = results.filter(({ testCase }) => testCase === suite.chart).sort((a, b) => a.median - b.median);
  const bars = rows.map(({ contender, median }, index) => {
    const y = TOP + index * ROW_HEIGHT;
    const length = Math.max(1, Math.round((BAR_WIDTH * rows[0].median) / median));
    const colour = contender.startsWith("GodotECS") ? "#478cbf" : "#b4bac2";
    return `<text x="${LABEL_WIDTH - 10}" y="${y + 14}" text-anchor="end">${escapeXml(contender)}</text>
<rect x="${LABEL_WIDTH}" y="${y}" width="${length}" height="${ROW_HEIGHT - 7}" rx="3" fill="${colour}"/>
<text x="${LABEL_WIDTH + length + 8}" y="${y + 14}">${formatNumber(median)}</text>`;
  });
  const height = TOP + rows.length * ROW_HEIGHT + 12;
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${height}" viewBox="0 0 ${WIDTH} ${height}" font-family="sans-serif" font-size="13" fill="#24292f">
<rect width="100%" height="100%" rx="8" fill="#fff"/>
<text x="20" y="28" font-size="16" font-weight="bold">${escapeXml(`${suite.title}: ${suite.chart}`)}</text>
<text x="20" y="47" fill="#57606a">Longer is faster. The figures are ${escapeXml(suite.unit)}.</text>
${bars.join("\n")}
</svg>
`;
}

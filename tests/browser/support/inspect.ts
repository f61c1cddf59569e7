import type { Page } from '@playwright/test';
import axe from 'axe-core';
import { expect } from './test.ts';

const MAX_BYTES = 150_000;
const LOOKS = [
  { name: 'wide', width: 1280, colorScheme: 'light' },
  { name: 'narrow', width: 375, colorScheme: 'light' },
  { name: 'dark', width: 1280, colorScheme: 'dark' },
  { name: 'narrow-dark', width: 375, colorScheme: 'dark' },
] as const;

/** Holds a page to the bounds on size, width and accessibility, in each look. */
export async function inspect(page: Page, name: string, path?: string) {
  if (path) await page.goto(path);
  await page.waitForLoadState();
  // Decoded sizes count a cached file in full.
  const bytes = await page.evaluate(() =>
    (performance.getEntries() as PerformanceResourceTiming[]).reduce(
      (sum, entry) => sum + (entry.decodedBodySize ?? 0),
      0,
    ),
  );
  expect.soft(bytes, `bytes of ${name}`).toBeGreaterThan(1000);
  expect.soft(bytes, `bytes of ${name}`).toBeLessThan(MAX_BYTES);

  await page.evaluate(axe.source);
  for (const { name: look, width, colorScheme } of LOOKS) {
    await page.setViewportSize({ width, height: 800 });
    await page.emulateMedia({ colorScheme });
    const drawnWidth = await page.evaluate(() => document.documentElement.scrollWidth);
    expect.soft(drawnWidth, `width of ${name}, ${look}`).toBeLessThanOrEqual(width);

    // The theme changes only colours, so the other rules need not run twice.
    const runOnly = colorScheme === 'dark' ? ['color-contrast', 'link-in-text-block'] : undefined;
    const settings = JSON.stringify({ preload: false, resultTypes: ['violations'], runOnly });
    const { violations } = await page.evaluate<axe.AxeResults>(`axe.run(${settings})`);
    const findings = violations.flatMap(({ id, nodes }) =>
      nodes.map(({ html }) => `${id}: ${html}`),
    );
    expect.soft(findings, `axe on ${name}, ${look}`).toEqual([]);

    const folder = process.env.SCREENSHOTS;
    // Hiding the caret would take an inline style, which the pages' policy forbids.
    const options = { path: `${folder}/${name}-${look}.png`, fullPage: true, caret: 'initial' };
    if (folder) await page.screenshot(options as Parameters<Page['screenshot']>[0]);
  }
}

// Keeping many links in order: narrowing a list, archiving, and exporting what is shown.

import { readFile } from 'node:fs/promises';

import { inspect } from '../../support/inspect.ts';
import { expect, press, signIn, test } from '../../support/test.ts';

test('a list is narrowed, counted and exported in its order, and an archived link leaves it', async ({
  page,
  linnet,
}) => {
  const tagged = { wine: ['table', 'print'], bread: ['table', 'print'], menu: ['table'] };
  for (const [alias, tags] of Object.entries(tagged)) {
    await linnet.api('POST', '/v1/links', { url: 'example.com', alias, tags });
  }
  await signIn(page, linnet.rootKey);
  const names = page.locator('.links .first > a');
  await page.goto('/app/links?tag=table&sort=code');
  await page.getByPlaceholder('And another').fill('print');
  await page.getByText('More ways to narrow the list').press('Enter');
  await page.getByLabel('Made by').selectOption('Made by me');
  await page.getByLabel('Clicks', { exact: true }).selectOption('Never clicked');
  await press(page, 'Filter');
  await expect(names).toHaveText([/bread/, /wine/]);
  await expect(page.locator('main')).toContainText('2 links');
  await inspect(page, 'further-filters');

  const download = page.waitForEvent('download');
  await page.getByRole('link', { name: 'Export' }).click();
  const rows = (await readFile(await (await download).path(), 'utf8')).trim().split('\n');
  expect(rows.slice(1).map((row) => row.split(',')[2])).toEqual(['bread', 'wine']);

  await names.first().click();
  await page.waitForLoadState();
  await press(page, 'Archive');
  await page.locator('a.back').click();
  await expect(names).toHaveText([/wine/]);
  await page.goto('/app/links?archived=true');
  await expect(names).toHaveText([/bread/]);
});

test('on a small phone, a long domain gives way to the code', async ({ page, linnet }) => {
  const domain = 'links.a-rather-long-company-name.example';
  await linnet.api('POST', '/v1/domains', { host: domain, skip_verification: true });
  await linnet.api('POST', '/v1/links', { url: 'example.com', alias: 'summer-menu', domain });
  await page.setViewportSize({ width: 320, height: 600 });
  await signIn(page, linnet.rootKey);
  const code = page.locator('.links').getByText('/summer-menu', { exact: true });
  await code.scrollIntoViewIfNeeded();
  await expect(code).toBeInViewport({ ratio: 1 });
  expect(await code.evaluate((text) => text.scrollWidth - text.clientWidth)).toBe(0);
  await inspect(page, 'small-phone');
});

// Every page, empty and with a month of clicks. With SCREENSHOTS=DIR, it keeps a picture of each.

import { randomBytes } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { inspect } from '../support/inspect.ts';
import { seedMonth } from '../support/month.ts';
import { expect, follow, press, signIn, test } from '../support/test.ts';

const LISTS = [
  'links',
  'overview',
  'tags',
  'new',
  'domains',
  'keys',
  'abuse',
  'denylist',
  'workspaces',
];

test.use({
  flags: ['--base-url', 'https://go.example', '--trusted-proxies', 'none', '--anonymous', 'on'],
  deviceScaleFactor: 1.5,
});

test('the public pages', async ({ page }) => {
  await inspect(page, 'public', '/');
  await page.getByLabel('Long address').fill('example.com/a-long-address?with=a-query');
  await page.getByLabel('Custom name').fill('two words');
  await press(page, 'Shorten');
  await inspect(page, 'public-error');
  await page.getByLabel('Custom name').fill('hello');
  await press(page, 'Shorten');
  await inspect(page, 'ready');
  await follow(page, 'Statistics');
  await inspect(page, 'private');
  await follow(page, 'Disable');
  await inspect(page, 'disable');

  await inspect(page, 'report', '/app/report');
  await inspect(page, 'preview', '/hello+');
  await page.getByText('Report this link').click();
  await page.getByLabel('What is wrong with it?').fill('Nothing');
  await page.locator('form').evaluate((form) => form.setAttribute('action', '/app/report'));
  await press(page, 'Send report');
  await inspect(page, 'reported');
  await inspect(page, 'sign-in', '/app/sign-in');
  await inspect(page, 'not-found', '/app/nothing');
});

for (const color of [undefined, '#ffd400', '#10233f']) {
  test(`the pages for visitors, in ${color ?? 'no brand'}`, async ({ page, linnet }) => {
    const look = color?.slice(1) ?? 'plain';
    if (color) {
      const brand = { name: 'Example Café', color, help_url: 'cafe.example/help' };
      await linnet.api('PATCH', '/v1/domains/default', { brand });
    }
    const links = { open: {}, stopped: { disabled: true }, locked: { password: 'open sesame' } };
    for (const [alias, options] of Object.entries(links)) {
      await linnet.api('POST', '/v1/links', { url: 'cafe.example/menu', alias, ...options });
    }
    for (const path of ['unknown', 'stopped', 'open+', 'locked+', 'locked']) {
      await inspect(page, `visitor-${path}-${look}`, `/${path}`);
    }
    await page.getByLabel('Password').fill('a guess');
    await press(page, 'Open the link');
    await inspect(page, `visitor-refused-${look}`);
  });
}

test('the pages of an empty workspace', async ({ page, linnet }) => {
  await signIn(page, linnet.rootKey);
  for (const name of LISTS) await inspect(page, `empty-${name}`, `/app/${name}`);
  await linnet.api('POST', '/v1/links', { url: 'example.com', alias: 'first' });
  await inspect(page, 'empty-link', '/app/links/first');
  await inspect(page, 'empty-history', '/app/links/first/history');
  await inspect(page, 'edit-fixed', '/app/links/first/edit');
});

test('the pages with a month of clicks', { tag: '@emulated' }, async ({ page, linnet }) => {
  await seedMonth(linnet);
  await page.request.get('/spring-flyer', {
    headers: {
      'user-agent': 'Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0',
    },
  });
  await signIn(page, linnet.rootKey);
  for (const name of LISTS) await inspect(page, name, `/app/${name}`);
  const others = {
    link: 'links/spring',
    'link-year': 'links/get-app?days=365',
    'link-bad-dates': 'links/menu?from=2030-02-01&to=2030-01-01',
    history: 'links/spring/history',
    'edit-variants': 'links/spring/edit',
    duplicate: 'links/get-app/duplicate',
    'edit-rules': 'links/get-app/edit',
    'overview-tag': 'overview?tag=print&days=7',
    'overview-hours': 'overview?days=7&by=hour',
    'by-clicks': 'links?sort=clicks',
    'time-zone': 'time-zone',
    misses: 'misses?domain=go.example',
    'no-match': 'links?q=nothing',
    everyones: 'links?all=on',
    'domain-pending': 'domains/links.cafe.example',
    'domain-default': 'domains/default',
    'domain-active': 'domains/go.shop.example',
  };
  for (const [name, path] of Object.entries(others)) await inspect(page, name, `/app/${path}`);

  await page.goto('/app/abuse');
  await follow(page, 'Whole report');
  await inspect(page, 'whole-report');
  await press(page, 'Block all links to prizes.example');
  await inspect(page, 'deny');

  await page.goto('/app/links/menu/edit');
  await linnet.api('PATCH', '/v1/links/menu', { title: 'Lunch cards' });
  await page.getByLabel('Title').fill('Dinner cards');
  await press(page, 'Save changes');
  await inspect(page, 'conflict');

  await page.goto('/app/keys');
  await page.getByLabel('Name').fill('Checkout');
  await press(page, 'Create key');
  await inspect(page, 'new-key');
});

test('a link that lost its password in an import asks for one', async ({ page, linnet }) => {
  const imported = { held_for: ['password'] };
  await linnet.api('POST', '/v1/links', { url: 'example.com', alias: 'pay', imported });
  await signIn(page, linnet.rootKey);
  await inspect(page, 'held', '/app/links/pay');
  await press(page, 'Enable');
  await inspect(page, 'enable');
  await page.getByLabel('Password for visitors').fill('open sesame');
  await press(page, 'Enable link');
  await page.goto('/pay');
  await expect(page.getByLabel('Password')).toBeVisible();
});

test('a file is imported, and taken back', async ({ page, linnet }) => {
  await signIn(page, linnet.rootKey);
  await follow(page, 'Import');
  await inspect(page, 'import');
  const rows = 'url,code,unsafe\nexample.com,menu,\nexample.net,prize,true\nnope,broken,';
  const file = { name: 'links.csv', mimeType: 'text/csv', buffer: Buffer.from(rows) };
  await page.getByLabel('File', { exact: true }).setInputFiles(file);
  await press(page, 'Check the file');
  await page.getByText('How to read the file').click();
  await inspect(page, 'import-dry-run');

  const download = page.waitForEvent('download');
  await press(page, 'Download the failed rows');
  expect(await readFile(await (await download).path(), 'utf8')).toContain('nope,broken');
  await press(page, 'Import 2 links');
  await expect(page.getByText('The import is done')).toBeVisible();
  await inspect(page, 'import-done');

  await linnet.api('PATCH', '/v1/links/menu', { title: 'Lunch' });
  await follow(page, 'Undo');
  await press(page, 'Undo import');
  await expect(page.getByText('1 removed, 1 kept.')).toBeVisible({ timeout: 30_000 });
  await inspect(page, 'import-undone');
  await inspect(page, 'move', '/app/links/menu/move');
});

test('a sheet with names of its own is imported by picking its columns', async ({
  page,
  linnet,
}) => {
  await signIn(page, linnet.rootKey);
  await follow(page, 'Import');
  // Its notes make it too large for one request.
  const notes = randomBytes(50_000).toString('hex');
  const rows = Array.from({ length: 70 }, (_, n) => `flyer-${n},https://example.com/${n},${notes}`);
  const buffer = Buffer.from(['On the flyer,Takes people to,Remarks', ...rows].join('\n'));
  const sizes: number[] = [];
  page.on('requestfinished', async (sent) => {
    if (sent.method() === 'POST') sizes.push(Number(await sent.headerValue('content-length')));
  });
  await page
    .getByLabel('File', { exact: true })
    .setInputFiles({ name: 'a.csv', mimeType: '', buffer });
  await press(page, 'Check the file');
  await expect(page.getByLabel('Takes people to')).toHaveValue('url');
  await expect(page.getByRole('main')).not.toContainText('--');
  await inspect(page, 'import-pickers');
  expect(Math.max(...sizes)).toBeGreaterThan(1_000_000);
  expect(Math.max(...sizes)).toBeLessThan(4_000_000);

  await page.getByLabel('On the flyer').selectOption('Short name');
  await press(page, 'Check again');
  await page.getByText('How to read the file').click();
  await page.getByLabel('Time zone').fill('Europe/Berlin');
  await Promise.all([page.waitForEvent('load'), page.keyboard.press('Enter')]);
  expect((await linnet.api('GET', '/v1/links')).links).toEqual([]);

  await press(page, 'Import 70 links');
  await expect(page.getByText('The import is done')).toBeVisible();
  expect((await linnet.api('GET', '/v1/links/flyer-69/info')).url).toBe('https://example.com/69');
  await inspect(page, 'import-recent', '/app/import');
  await expect(page.locator('#recent')).toContainText('70 links');
});

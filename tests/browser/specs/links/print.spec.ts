// Links that are printed: checking their targets, and their QR codes.

import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Page } from '@playwright/test';
import { inspect } from '../../support/inspect.ts';
import { expect, follow, press, signIn, test } from '../../support/test.ts';

test.use({ flags: ['--target-networks', '127.0.0.1'] });

async function downloaded(page: Page, button: string) {
  const [download] = await Promise.all([page.waitForEvent('download'), press(page, button)]);
  return readFile(await download.path());
}

test('a target that goes shows as broken, and is mended from the list', async ({
  page,
  linnet,
}) => {
  let gone = '';
  const server = createServer(({ url }, response) => {
    response.writeHead(url === gone ? 404 : 200, { 'content-type': 'text/html' });
    response.end('<title>Lunch menu</title>');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const site = `http://localhost:${(server.address() as AddressInfo).port}`;
  await linnet.api('POST', '/v1/links', { url: `${site}/old`, alias: 'menu', editable: true });
  await signIn(page, linnet.rootKey);
  await inspect(page, 'target-checks', '/app/target-checks');
  await press(page, 'Turn checks on');
  const title = async () => (await linnet.api('GET', '/v1/links/menu/info')).title;
  await expect.poll(title, { timeout: 30_000 }).toBe('Lunch menu');

  gone = '/old';
  await page.goto('/app/links/menu');
  await press(page, 'Check now');
  await expect(page.getByText('is broken: it answered 404')).toBeVisible();
  await inspect(page, 'link-broken');
  await inspect(page, 'overview-broken', '/app/overview');
  await follow(page, 'See it in the list');
  await inspect(page, 'links-broken');
  await follow(page, 'Replace this host…');
  await expect(page.getByLabel('Old host')).toHaveValue('localhost');
  await page.goBack();

  await page.getByLabel('New address').fill(`${site}/new`);
  await press(page, 'Mend');
  await expect(page.getByText('The link is checked, and it works.')).toBeVisible();
  await expect(page.getByRole('heading', { name: 'No broken links' })).toBeVisible();
  await page.goto('/app/links/menu');
  await expect(page.getByText('Working', { exact: true })).toBeVisible();
  server.close().closeAllConnections();
});

test('a colour that is too light is refused in place, and a code downloads twice', async ({
  page,
}) => {
  await page.goto('/app/');
  await page.locator('input[name=url]').fill('example.com');
  await page.keyboard.press('Enter');
  await page.getByText('Size and colours').click();
  await page.getByLabel('Dark colour').fill('#eeeeee');
  await press(page, 'Get PNG');
  await expect(page.getByRole('alert')).toContainText('The dark colour must be clearly darker');
  await expect(page.getByLabel('Private link', { exact: true })).toBeVisible();

  await page.getByLabel('Dark colour').fill('#1d4ed8');
  expect((await downloaded(page, 'Get PNG')).toString('latin1', 1, 4)).toBe('PNG');
  expect((await downloaded(page, 'Get SVG')).toString()).toContain('#1d4ed8');
});

test('a logo is chosen, and a selection of codes is one ZIP', async ({ page, linnet }) => {
  await linnet.api('POST', '/v1/links', { url: 'example.com', alias: 'menu' });
  await signIn(page, linnet.rootKey);
  const buffer = await page.locator('.brand img').screenshot();
  await page.goto('/app/domains/default');
  await follow(page, 'Choose a logo');
  const choose = async (buffer: Buffer) => {
    await page.getByLabel('Picture').setInputFiles({ name: 'logo.png', mimeType: '', buffer });
    await press(page, 'Use this logo');
  };
  await choose(Buffer.from('no picture'));
  await expect(page.getByText('cannot be read as a PNG or JPEG')).toBeVisible();
  await choose(buffer);
  await expect(page.getByAltText('A QR code with the logo')).toBeVisible();
  await inspect(page, 'logo');
  await inspect(page, 'link-with-logo', '/app/links/menu');

  await page.goto('/app/links');
  await page.getByLabel('Select all on this page').check();
  await page.getByLabel('Action').selectOption('Download QR codes');
  await press(page, 'Continue');
  await expect(page.getByLabel('With the logo')).toBeChecked();
  await inspect(page, 'qr-codes');
  expect((await downloaded(page, 'Download')).toString('latin1')).toContain('menu.svg');
});

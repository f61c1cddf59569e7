import { readFile } from 'node:fs/promises';
import { counted, expect, follow, press, signIn, test } from '../support/test.ts';

test('shorten, follow, sign in, see the click, edit and disable', async ({
  page,
  linnet,
  site,
}) => {
  await page.goto('/');
  await page.getByLabel('Long address').fill(`${site}/menu`);
  await page.getByLabel('Custom name').fill('menu');
  await press(page, 'Shorten');
  await expect(page.getByRole('img', { name: 'QR code' })).not.toHaveJSProperty('naturalWidth', 0);
  await press(page, 'Copy short link');
  await expect(page.getByRole('status')).toHaveText('Copied');
  const shortLink = await page.evaluate(() => navigator.clipboard.readText());
  expect(shortLink).toBe(`${linnet.url}/menu`);

  await page.goto(shortLink);
  await expect(page.getByRole('heading')).toHaveText('Arrived at /menu');
  await counted(linnet, 'menu', 1);

  await page.goto(linnet.signInLink);
  await press(page, 'Sign in');
  await follow(page, 'Made without a key');
  await page.getByRole('link', { name: '/menu' }).click();
  await expect(page.locator('.totals dd')).toHaveText(['1', '1', '0']);
  await expect(page.locator('polyline.clicks')).toHaveAttribute('points', /,750/);

  await follow(page, 'Edit');
  await page.getByLabel('Title').fill('Lunch menu');
  await press(page, 'Save changes');
  await expect(page.locator('.history')).toContainText('Title set to Lunch menu');

  await follow(page, 'Disable');
  await press(page, 'Disable link');
  await expect(page.locator('.heading .badge')).toHaveText('Disabled');
  expect((await page.goto(shortLink))?.status()).toBe(410);
});

test('a link with UTM, rules and variants leads where the form showed', async ({
  page,
  linnet,
  site,
}) => {
  await signIn(page, linnet.rootKey);
  await follow(page, 'Create link');
  await page.getByLabel('Destination', { exact: true }).fill(`${site}/?utm_medium=own&a=%7e#top`);
  await page.getByLabel('Alias').fill('sale');
  await page.getByText('UTM builder').click();
  await page.getByLabel('Source').fill('post & mail');
  const preview = await page.locator('output').textContent();

  await page.getByText('Rules', { exact: true }).click();
  for (const [index, name] of ['dropped', 'second', 'first'].entries()) {
    if (index) await press(page, 'Add rule');
    await page.getByLabel('Languages').last().fill('en');
    await page.getByLabel('Send them to').last().fill(`${site}/${name}`);
  }
  await page.getByLabel('Move this rule up').last().click();
  await page.getByLabel('Remove this rule').first().click();
  await page.getByText('A/B test').click();
  await page.getByLabel('Address').first().fill(`${site}/a`);
  await press(page, 'Create link');
  await expect(page.getByLabel('Address').first()).toBeFocused();
  await expect(page.getByLabel('Address').first()).toHaveAccessibleDescription(/2 to 10 variants/);
  await page.getByLabel('Address').last().fill(`${site}/b?utm_source=own`);
  await expect(page.locator('.splits output')).toHaveText([
    `${site}/a?utm_source=post+%26+mail`,
    `${site}/b?utm_source=own`,
  ]);
  await press(page, 'Create link');
  await expect(page.locator('.notice')).toHaveText('Your link is ready to share.');

  const link = await linnet.api('GET', '/v1/links/sale/info');
  expect([link.url, link.rules.length, link.variants.length]).toEqual([preview, 2, 2]);
  await page.goto('/sale');
  await expect(page.getByRole('heading')).toHaveText('Arrived at /first?utm_source=post+%26+mail');
});

test('the QR code and the figures can be downloaded', async ({ page, linnet }) => {
  await linnet.api('POST', '/v1/links', { url: 'example.com', alias: '地図' });
  await signIn(page, linnet.rootKey);
  await page.goto('/app/links/地図');
  const download = async (name: string) => {
    const [file] = await Promise.all([page.waitForEvent('download'), follow(page, name)]);
    return [file.suggestedFilename(), (await readFile(await file.path(), 'latin1')).slice(0, 4)];
  };
  expect(await download('Download the QR code as PNG')).toEqual(['地図-qr.png', '\x89PNG']);
  await page.getByText('CSV').click();
  expect(await download('Clicks by day')).toEqual(['地図-days.csv', 'date']);
});

test('a report from the preview page is blocked in one step', async ({ page, linnet }) => {
  await linnet.api('POST', '/v1/links', { url: 'example.com', alias: 'prize' }, '');
  // Under another host name, as a branded domain's preview is.
  await page.goto(`${linnet.url.replace('127.0.0.1', 'localhost')}/prize+`);
  await page.getByText('Report this link').click();
  await page.getByLabel('What is wrong with it?').fill('Phishing');
  await press(page, 'Send report');
  await expect(page.getByRole('heading')).toHaveText('Thank you');

  await signIn(page, linnet.rootKey);
  await follow(page, 'Abuse');
  await press(page, 'Block link');
  await expect(page.getByText('No open reports')).toBeVisible();
  expect((await page.goto('/prize'))?.status()).toBe(410);
});

test.describe('in a far time zone', () => {
  test.use({ timezoneId: 'Pacific/Kiritimati' });

  test('even the first page is in that zone', async ({ page, linnet }) => {
    const link = { url: 'example.com', alias: 'menu', expires_at: '2099-01-01T12:00:00Z' };
    const { manage_token } = await linnet.api('POST', '/v1/links', link, '');
    await page.goto(`/app/links/menu?token=${manage_token}`);
    await expect(page.locator('.facts')).toContainText('Jan 2, 2099, 02:00');
  });
});

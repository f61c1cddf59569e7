// What a growth lead asks. Each answer is fewer than five clicks from Overview.

import { inspect } from '../../support/inspect.ts';
import { seedMonth } from '../../support/month.ts';
import { expect, follow, press, signIn, test } from '../../support/test.ts';

test(
  'which campaign, Germany on phones last week, scans of a poster, and a report for an agency',
  { tag: '@emulated' },
  async ({ page, linnet }) => {
    test.slow();
    await seedMonth(linnet);
    await signIn(page, linnet.rootKey);
    const clicks = page.locator('.totals .clicks dd');
    const expected = async (path: string) => {
      const total = (await linnet.api('GET', path)).clicks;
      expect(total).toBeGreaterThan(0);
      return total.toLocaleString('en-US');
    };

    await follow(page, 'Overview');
    await follow(page, 'spring-sale');
    await expect(clicks).toHaveText(await expected('/v1/stats?utm_campaign=spring-sale'));

    await follow(page, 'Overview');
    await page.getByRole('link', { name: /\/menu Table cards/ }).click();
    await expect(page.locator('.totals .scans dd')).toHaveText(
      await expected('/v1/links/menu/stats?via=qr'),
    );

    await follow(page, 'Overview');
    for (const name of ['Last week', 'Germany', 'Phone']) await follow(page, name);
    const onPhones = await expected('/v1/stats?period=last_week&country=DE&device=mobile');
    await expect(clicks).toHaveText(onPhones);
    await inspect(page, 'filtered');

    await page.getByText('Share', { exact: true }).click();
    await page.getByLabel('Show only').check();
    await press(page, 'Get the address');
    const address = await page.getByLabel('Address', { exact: true }).inputValue();
    await follow(page, 'Done');
    await inspect(page, 'shares');
    await page.context().clearCookies();
    await page.goto(address);
    await expect(clicks).toHaveText(onPhones);
    await inspect(page, 'shared');
    await page.emulateMedia({ media: 'print' });
    await expect(page.getByText('CSV')).toBeHidden();
    await expect(page.getByText('Country: Germany')).toBeVisible();
  },
);

test('a preset fills in the UTM builder', async ({ page, linnet }) => {
  await signIn(page, linnet.rootKey);
  await follow(page, 'UTM presets');
  await page.getByLabel('Name').fill('Newsletter');
  await page.getByLabel('Source').fill('news');
  await press(page, 'Save preset');
  await inspect(page, 'utm-presets');

  await page.goto('/app/new?url=https://example.com/');
  await page.getByText('UTM builder').click();
  await press(page, 'Newsletter');
  await press(page, 'Create link');
  await expect(page.locator('.facts')).toContainText('https://example.com/?utm_source=news');
});

// What makes everyday work quick: the first link, the form's preview, lists and the phone's menu.

import { inspect } from '../support/inspect.ts';
import { expect, follow, press, signIn, test } from '../support/test.ts';

test('the first link is previewed as it is typed, and then duplicated', async ({
  page,
  linnet,
}) => {
  await signIn(page, linnet.rootKey);
  await expect(page.getByRole('navigation', { name: 'Next steps' }).getByRole('link')).toHaveCount(
    3,
  );
  await page.getByLabel('Long address').fill('example.com/menu');
  await press(page, 'Continue');

  const preview = page.getByRole('complementary', { name: 'Preview' });
  await expect(preview).toContainText('random code');
  await page.getByLabel('Alias').fill('menu');
  await expect(preview).toContainText(`${new URL(linnet.url).host}/menu`);
  await expect(preview.getByRole('img')).not.toHaveJSProperty('naturalWidth', 0);
  await page.getByText('Social card', { exact: true }).click();
  await page.getByLabel('Headline').fill('<b>Lunch</b> for two');
  await page.getByLabel('Picture').fill('https://pictures.example/lunch.png');
  await expect(preview).toContainText('<b>Lunch</b> for two');
  await inspect(page, 'form-preview');
  await press(page, 'Create link');

  await follow(page, 'Duplicate');
  await expect(preview).toContainText('<b>Lunch</b> for two');
  await page.getByLabel('Alias').fill('menu');
  await expect(preview).toContainText('is taken');
  await expect(preview.getByRole('img')).toHaveCount(0);
  await page.getByLabel('Alias').fill('');
  await expect(preview).toContainText('random code');
  await press(page, 'Create link');
  await expect(page.locator('.facts')).toContainText('https://example.com/menu');
  expect((await linnet.api('GET', '/v1/links')).links).toHaveLength(2);
});

test('a list keeps its filter and order in the address, and comes back with them', async ({
  page,
  linnet,
}) => {
  for (const alias of ['wine', 'Bread', 'menu', 'other']) {
    const tags = alias === 'other' ? ['autumn'] : ['Table'];
    await linnet.api('POST', '/v1/links', { url: 'example.com', alias, tags });
  }
  await signIn(page, linnet.rootKey);
  const names = page.locator('.links .first > a');
  await page.getByLabel('Tag').fill('Table');
  await page.getByLabel('Order').dispatchEvent('pointerdown');
  await page.getByLabel('Order').selectOption('A to Z');
  await expect(page).toHaveURL('/app/links?tag=Table&sort=code');
  await expect(names).toHaveText([/Bread/, /menu/, /wine/]);

  await names.first().click();
  await page.waitForLoadState();
  await page.locator('a.back').click();
  await expect(page).toHaveURL('/app/links?tag=Table&sort=code');
  await page.getByLabel('Order').press('ArrowUp');
  await page.getByLabel('Order').press('ArrowUp');
  await press(page, 'Filter');
  await expect(names).toHaveText([/wine/, /Bread/, /menu/]);

  await page.goto('/app/tags?sort=links');
  await expect(page.locator('.records .tag')).toHaveText(['Table', 'autumn']);
  await page.goto('/app/tags');
  await expect(page.locator('.records .tag')).toHaveText(['autumn', 'Table']);
});

test('on a phone, the settings are in a menu', async ({ page, linnet }) => {
  await page.setViewportSize({ width: 375, height: 700 });
  await signIn(page, linnet.rootKey);
  await expect(page.getByRole('link', { name: 'Webhooks' })).toBeHidden();
  await press(page, 'More');
  await inspect(page, 'menu');
  await follow(page, 'Webhooks');
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('Webhooks');
});

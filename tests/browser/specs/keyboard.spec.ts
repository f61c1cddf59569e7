import type { Locator, Page } from '@playwright/test';
import { counted, expect, test } from '../support/test.ts';

async function tabTo(page: Page, target: Locator) {
  await expect(target).toBeAttached();
  for (let presses = 0; presses < 60; presses++) {
    await page.keyboard.press('Tab');
    if (await target.evaluate((element) => element === document.activeElement)) {
      return expect(target).toHaveCSS('outline-style', 'solid');
    }
  }
  throw new Error(`the Tab key never reaches ${target}`);
}

test('the main job needs no pointer', async ({ page, linnet, site }) => {
  const enter = async (target: Locator, text = '') => {
    await tabTo(page, target);
    await page.keyboard.type(`${text}\n`);
  };
  await page.goto('/app/sign-in');
  await enter(page.getByLabel('Your key'), linnet.rootKey);
  await enter(page.getByRole('link', { name: 'Create link' }));
  await enter(page.getByLabel('Destination', { exact: true }), site);
  await expect(page.locator('.notice')).toBeVisible();

  const [address, code] = [page.url(), (await linnet.api('GET', '/v1/links')).links[0].code];
  await page.goto(`/${code}`);
  await counted(linnet, code, 1);
  await page.goto(address);

  await enter(page.locator('.menu summary').first());
  await tabTo(page, page.getByLabel('First day'));
  await page.keyboard.press('Escape');
  await expect(page.getByLabel('First day')).toBeHidden();

  await tabTo(page, page.locator('.chart'));
  const lastTwoDays = [await page.locator('.tooltip .clicks + b').textContent()];
  await page.keyboard.press('ArrowLeft');
  lastTwoDays.push(await page.locator('.tooltip .clicks + b').textContent());
  // Sorted, since midnight may have passed.
  expect(lastTwoDays.sort()).toEqual(['0', '1']);

  await enter(page.getByRole('link', { name: 'Disable' }));
  await enter(page.getByRole('button', { name: 'Disable link' }));
  await expect(page.locator('.notice')).toHaveText('The link is disabled.');
});

// What people do by accident: Back, a reload, a double click, a paste.

import { expect, follow, press, signIn, test } from '../../support/test.ts';

test('Back does not mix up rules that were moved', async ({ page, linnet }) => {
  const rules = ['ios', 'android'].map((name) => ({
    devices: [name],
    url: `https://example.com/${name}`,
  }));
  await linnet.api('POST', '/v1/links', {
    url: 'example.com',
    alias: 'get',
    editable: true,
    rules,
  });
  await signIn(page, linnet.rootKey);
  await page.goto('/app/links/get/edit');
  await page.getByLabel('Move this rule up').last().click();
  await follow(page, 'Overview');
  await page.goBack();
  await press(page, 'Save changes');
  await expect(page.locator('.notice')).toBeVisible();
  expect((await linnet.api('GET', '/v1/links/get/info')).rules).toEqual(
    expect.arrayContaining(rules),
  );
});

test('Back carries nothing unseen into the next link', async ({ page, linnet }) => {
  await signIn(page, linnet.rootKey);
  await page.goto('/app/new');
  await page.getByLabel('Destination', { exact: true }).fill('example.com');
  await page.getByText('UTM builder').click();
  await page.getByLabel('Campaign').fill('spring');
  await press(page, 'Create link');
  await expect(page.locator('.notice')).toBeVisible();
  await page.goBack();
  await expect(page.getByLabel('Campaign')).toHaveValue('');
});

test('a pasted address keeps its own UTM values', async ({ page, linnet }) => {
  const link = { url: 'example.com/a?utm_source=mail', alias: 'sale', editable: true };
  await linnet.api('POST', '/v1/links', link);
  await signIn(page, linnet.rootKey);
  await page.goto('/app/links/sale/edit');
  const pasted = 'https://example.com/b?utm_source=social';
  await page.getByLabel('Destination', { exact: true }).fill(pasted);
  await press(page, 'Save changes');
  await expect(page.locator('.facts').getByRole('link')).toHaveText(pasted);
});

test('a second click on Shorten does not lose the private link', async ({ page }) => {
  await page.goto('/');
  await page.getByLabel('Long address').fill('example.com');
  await page.getByLabel('Custom name').fill('twice');
  // The answer is late, so the second click comes while the page is still there.
  await page.route('**/app/shorten', async (route) => {
    const response = await route.fetch({ maxRedirects: 0 });
    setTimeout(() => route.fulfill({ response }), 600);
  });
  await page.getByRole('button', { name: 'Shorten' }).evaluate((button: HTMLElement) => {
    button.click();
    setTimeout(() => button.click(), 300);
  });
  await expect(page.getByRole('heading')).toHaveText('Your link is ready');
});

test('reloading the page of a new key makes no second one', async ({ page, linnet }) => {
  await signIn(page, linnet.rootKey);
  await follow(page, 'Keys');
  await page.getByLabel('Name').fill('Checkout');
  await press(page, 'Create key');
  await page.waitForLoadState();
  await page.reload();
  await expect(page.locator('.records li')).toHaveCount(1);
});

test('a double click decides one report, not the next one too', async ({ page, linnet }) => {
  for (const alias of ['older', 'newer']) {
    const { short_url } = await linnet.api('POST', '/v1/links', { url: 'example.com', alias });
    await linnet.api('POST', '/v1/abuse-reports', { short_url, reason: 'Spam' }, '');
  }
  await signIn(page, linnet.rootKey);
  // With its notice, the page is laid out as it will be after a decision.
  await page.goto('/app/abuse?done=dismissed');
  await page.getByRole('button', { name: 'Block link' }).first().hover();
  const click = () => page.mouse.down().then(() => page.mouse.up());
  // The clock of the next page's guard is held, so that a slow machine cannot outwait it.
  const devtools = await page.context().newCDPSession(page);
  await devtools.send('Animation.setPlaybackRate', { playbackRate: 0 });
  await click();
  await expect(page.locator('.notice')).toHaveText('The link is blocked.');
  await click();

  await devtools.send('Animation.setPlaybackRate', { playbackRate: 1 });
  await press(page, 'Dismiss');
  await expect(page.locator('.notice')).toHaveText('The report is dismissed.');
  expect((await linnet.api('GET', '/v1/links/older/info')).status).toBe('active');
});

test('a form outlives its session', async ({ page, linnet }) => {
  await signIn(page, linnet.rootKey);
  await page.goto('/app/new');
  await page.getByLabel('Destination', { exact: true }).fill('example.com/typed');
  await page.context().clearCookies();
  await press(page, 'Create link');
  await page.getByLabel('Your key').fill(linnet.rootKey);
  await press(page, 'Sign in');
  await press(page, 'Create link');
  await expect(page.locator('.facts').getByRole('link')).toHaveText('https://example.com/typed');
});

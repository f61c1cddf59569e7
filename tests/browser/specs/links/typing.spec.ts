// What is typed or pasted is saved as it was meant, or refused with a reason, and is not lost.

import { expect, follow, press, signIn, test } from '../../support/test.ts';

test('a click limit is a whole number, with or without its separators', async ({
  page,
  linnet,
}) => {
  await signIn(page, linnet.rootKey);
  await page.goto('/app/new');
  await page.getByLabel('Destination', { exact: true }).fill('example.com');
  await page.getByLabel('Alias').fill('few');
  await page.getByText('Schedule and limit').click();
  for (const typed of ['1,5', '1 5', '15,00,0']) {
    await page.getByLabel('Click limit').fill(typed);
    await press(page, 'Create link');
    await expect(page.locator(`[value="${typed}"] + #error`)).toContainText('a whole number');
  }
  await page.getByLabel('Click limit').fill('1,500');
  await press(page, 'Create link');
  await expect(page.locator('.notice')).toBeVisible();
  expect((await linnet.api('GET', '/v1/links/few/info')).max_clicks).toBe(1500);
});

test('two pasted addresses make no link', async ({ page }) => {
  await page.goto('/');
  await page.evaluate(() => navigator.clipboard.writeText('example.com/a\nhttps://example.org/b'));
  await page.getByLabel('Long address').press('ControlOrMeta+v');
  await press(page, 'Shorten');
  await expect(page.locator('#error')).toContainText('more than one address');
});

test('Back finds a form as it was left', async ({ page, linnet }) => {
  await signIn(page, linnet.rootKey);
  await page.goto('/app/new');
  await page.getByLabel('Destination', { exact: true }).fill('example.com/typed');
  await page.getByLabel('Alias').fill('back');
  await page.getByText('More options').click();
  await page.getByLabel('Allow changing the destination').uncheck();
  await page.getByText('A/B test').click();
  await press(page, 'Add variant');
  const urls = ['a', 'b', 'c'].map((name) => `https://example.com/${name}`);
  for (const [row, url] of urls.entries()) {
    await page.locator('[name="variants.url"]').nth(row).fill(url);
  }
  await follow(page, 'Overview');
  await page.goBack();
  await expect(page.locator('[name="variants.url"]').last()).toBeVisible();
  await press(page, 'Create link');
  await expect(page.locator('.notice')).toBeVisible();
  expect(await linnet.api('GET', '/v1/links/back/info')).toMatchObject({
    url: 'https://example.com/typed',
    editable: false,
    variants: urls.map((url) => ({ url })),
  });

  await follow(page, 'Webhooks');
  await page.getByLabel("Receiver's address").fill('https://example.com/hook');
  await follow(page, 'Overview');
  await page.goBack();
  await expect(page.getByLabel("Receiver's address")).toHaveValue('https://example.com/hook');
});

test("a form that Back has filled still notices a colleague's change", async ({ page, linnet }) => {
  await linnet.api('POST', '/v1/links', { url: 'example.com', alias: 'menu', title: 'Old' });
  await signIn(page, linnet.rootKey);
  await page.goto('/app/links/menu/edit');
  await page.getByLabel('Title').fill('Mine');
  await follow(page, 'Overview');
  await linnet.api('PATCH', '/v1/links/menu', { title: 'Theirs' });
  await page.goBack();
  await expect(page.getByLabel('Title')).toHaveValue('Mine');
  await press(page, 'Save changes');
  await expect(page.getByLabel('Their version')).toContainText('Theirs');
});

test('tags are removed as they are added, and a host may be an address', async ({
  page,
  linnet,
}) => {
  const tags = ['kept', 'old', 'spring', 'a, b'];
  await linnet.api('POST', '/v1/links', { url: 'example.com/a', alias: 'menu', tags });
  await signIn(page, linnet.rootKey);
  for (const typed of ['old， spring,', 'a, b']) {
    await page.goto('/app/bulk?action=untag&which=matching&host=https://example.com/b');
    await page.getByLabel('Tags').fill(typed);
    await press(page, 'Change 1 link');
    await expect(page.getByRole('button', { name: 'Change 1 link' })).toBeHidden();
  }
  expect((await linnet.api('GET', '/v1/links/menu/info')).tags).toEqual(['kept']);
});

test('the denylist and a domain say what is denied, and what never was', async ({
  page,
  linnet,
}) => {
  await linnet.api('PATCH', '/v1/domains/default', { root_url: 'www.bad.example' });
  await linnet.api('POST', '/v1/denylist', { hosts: ['bad.example'] });
  await signIn(page, linnet.rootKey);
  await page.goto('/app/domains/default');
  await expect(page.locator('.notice')).toContainText('does not redirect, because bad.example is');

  await page.goto('/app/denylist');
  for (const [hosts, said] of [
    ['good.example', 'nothing has changed'],
    ['good.example\nbad.example', 'Some of those were not on the denylist'],
  ] as const) {
    await page.getByLabel('Hosts').fill(hosts);
    await press(page, 'Take off the list');
    await expect(page.getByRole('alert')).toContainText(said);
  }
  await page.goto('/app/domains/default');
  await expect(page.locator('.notice')).toBeHidden();
});

// Single sign-on against a real provider, and the pages for people.

import type { Page } from '@playwright/test';
import { inspect } from '../../support/inspect.ts';
import { startProvider, type SignOnProvider } from '../../support/provider.ts';
import { expect, follow, press, signIn, test as base } from '../../support/test.ts';

const test = base.extend<{ provider: SignOnProvider }>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from the pattern
  provider: async ({}, use) => {
    const provider = await startProvider();
    await use(provider);
    provider.stop();
  },
  flags: ({ provider }, use) => use(provider.flags),
});

const EMAIL = 'marketer@example.com';

test.beforeEach(({ provider, linnet }) => {
  provider.register(linnet.url);
  provider.accounts.set('marketer', {
    email: EMAIL,
    email_verified: true,
    name: 'A Marketer',
    groups: ['sales'],
  });
  provider.accounts.set('pretender', { email: EMAIL, email_verified: false });
});

/** The sign-in page shares the time zone. Without it, the next page would reload under the test's hands. */
async function beginSignOn(page: Page, next?: string) {
  await page.goto('/app/sign-in');
  await page.goto(next ? `/app/sso?next=${next}` : '/app/sso');
}

async function answerAs(page: Page, account: string) {
  await page.getByLabel('Account').fill(account);
  await press(page, 'Continue');
}

test('a person signs in, changes workspace, and is removed', async ({ page, linnet }) => {
  await linnet.api('PUT', `/v1/members/${EMAIL}?workspace=shop`, { role: 'admin' });
  await linnet.api('PUT', '/v1/grants?workspace=events', { group: 'sales', role: 'write' });
  await inspect(page, 'sign-on', '/app/new');
  await follow(page, 'Sign in with single sign-on');
  const callback = page.waitForRequest(/\/app\/sso\/callback/);
  await answerAs(page, 'marketer');
  await expect(page).toHaveURL('/app/new');
  await expect(page.locator('.account')).toContainText('A Marketer Write access');

  await page.locator('#url').fill('example.com/spring');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('main')).toContainText(EMAIL);
  await follow(page, 'Workspace events');
  await inspect(page, 'own-workspaces');
  await press(page, 'Open shop');

  await press(page, 'More');
  await follow(page, 'Members');
  await page.getByLabel('Mail address').fill('a.colleague.with.a.long.name@example.com');
  await press(page, 'Add member');
  await inspect(page, 'members');
  await follow(page, 'Domains and groups');
  await page.getByLabel('Domain or group').fill('example.com');
  await press(page, 'Grant role');
  await inspect(page, 'grants');
  await press(page, 'More');
  await follow(page, 'Audit trail');
  await expect(page.getByRole('listitem').first()).toContainText(`by A Marketer, ${EMAIL}`);
  await inspect(page, 'audit');

  for (const workspace of ['shop', 'events']) {
    await linnet.api('DELETE', `/v1/members/${EMAIL}?workspace=${workspace}`);
  }
  await page.reload();
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('Sign in to Linnet');
  await page.goto((await callback).url());
  await expect(page.getByRole('alert')).toContainText('was used before');
});

test('a lower role first says what it will stop', async ({ page, linnet }) => {
  await linnet.api('PUT', `/v1/members/${EMAIL}`, { role: 'admin' });
  await beginSignOn(page, '/app/keys');
  await answerAs(page, 'marketer');
  await page.getByLabel('Name').fill('Nightly script');
  await page.getByLabel('Role').selectOption('admin');
  await press(page, 'Create key');

  await page.goto('/app/members');
  await page.getByLabel(`Role of ${EMAIL}`).selectOption('write');
  await press(page, 'Save');
  await expect(page.getByRole('main').getByRole('listitem')).toHaveText('Nightly script (admin)');
  await expect(page.getByLabel('Stop those too')).toBeChecked();
  await inspect(page, 'demote');
  await press(page, 'Demote member');
  await expect(page.locator('.account')).toContainText('Write access');
});

test('an unverified address gets nobody in, and keys outlast the provider', async ({
  page,
  linnet,
  provider,
}) => {
  await linnet.api('PUT', `/v1/members/${EMAIL}`, { role: 'admin' });
  await beginSignOn(page);
  await answerAs(page, 'pretender');
  await expect(page.getByRole('alert')).toContainText('has not verified your mail address');
  await inspect(page, 'sign-on-refused');

  provider.stop();
  expect((await page.request.get('/app/sso')).status()).toBe(503);
  await signIn(page, linnet.rootKey);
});

test('what was typed outlasts signing in again in another tab', async ({ page, linnet }) => {
  await linnet.api('PUT', `/v1/members/${EMAIL}`, { role: 'write' });
  await beginSignOn(page, '/app/new');
  await answerAs(page, 'marketer');
  await page.locator('#url').fill('example.com/typed');
  await page.context().clearCookies({ name: 'linnet_session' });
  await page.keyboard.press('Enter');
  await expect(page.getByRole('alert')).toContainText('You were signed out');
  await inspect(page, 'sign-on-draft');

  const tab = page.context().waitForEvent('page');
  await follow(page, 'Single sign-on, in a new tab');
  await expect(await tab).toHaveURL('/app/links');
  await press(page, 'I have signed in: back to my form');
  await expect(page.locator('#url')).toHaveValue('example.com/typed');
});

test('a key is handed over by a link', async ({ page, linnet }) => {
  await signIn(page, linnet.rootKey);
  await follow(page, 'Keys');
  await page.getByLabel('Name').fill('Agency');
  await page.getByLabel('Expires').selectOption('In 30 days');
  await page.getByLabel('Hand it over by a link').check();
  await press(page, 'Create key');
  const link = await page.getByLabel('One-time link', { exact: true }).inputValue();
  await page.context().clearCookies();

  await inspect(page, 'handover', link);
  await press(page, 'Show my key');
  await inspect(page, 'handed-over');
  await follow(page, 'Go to your links');
  await expect(page.locator('.account')).toContainText('Agency Write access');
});

test('someone with the wrong account at the provider chooses another', async ({
  page,
  linnet,
  provider,
}) => {
  provider.accounts.set('private', { email: 'private@example.org', email_verified: true });
  await linnet.api('PUT', `/v1/members/${EMAIL}`, { role: 'write' });
  await beginSignOn(page, '/app/new');
  await answerAs(page, 'private');
  await follow(page, 'Sign in with single sign-on');
  await expect(page.getByRole('alert')).toContainText('private@example.org has no role');
  await follow(page, 'Use another account');
  await answerAs(page, 'marketer');
  await expect(page).toHaveURL('/app/new');
});

test('a client that lacks the groups scope still signs people in', async ({
  page,
  linnet,
  provider,
}) => {
  provider.register(linnet.url, 'openid email profile');
  await linnet.api('PUT', `/v1/members/${EMAIL}`, { role: 'write' });
  const refusal = page.waitForRequest(/callback\?error=invalid_scope/);
  await beginSignOn(page);
  await refusal;
  await answerAs(page, 'marketer');
  await expect(page).toHaveURL('/app/links');
});

test("a link of one's other workspace opens there", async ({ page, linnet }) => {
  for (const workspace of ['events', 'shop']) {
    await linnet.api('PUT', `/v1/members/${EMAIL}?workspace=${workspace}`, { role: 'write' });
    const link = { url: 'example.com', alias: `${workspace}-sale` };
    await linnet.api('POST', `/v1/links?workspace=${workspace}`, link);
  }
  await beginSignOn(page, '/app/links/events-sale');
  await answerAs(page, 'marketer');
  await expect(page.getByRole('heading', { level: 1 })).toContainText('/events-sale');
  await page.goto('/app/links/shop-sale');
  await expect(page.getByRole('heading', { level: 1 })).toContainText('/shop-sale');
  await expect(page.locator('.notice')).toContainText('belongs to the workspace shop');
  await page.goto('/app/links');
  await expect(page.getByRole('link', { name: 'Workspace shop' })).toBeVisible();
});

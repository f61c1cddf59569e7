import { inspect } from '../support/inspect.ts';
import { counted, expect, follow, press, signIn, test } from '../support/test.ts';

test('a one-time link with a password opens once, and then leads to its fallback', async ({
  page,
  linnet,
  site,
}) => {
  await signIn(page, linnet.rootKey);
  await follow(page, 'Create link');
  await page.getByLabel('Destination', { exact: true }).fill(`${site}/secret`);
  await page.getByLabel('Alias').fill('Team/Offer');
  await page.getByText('Schedule and limit').click();
  await page.getByLabel('Click limit').fill('1');
  await page.getByLabel('Fallback').fill(`${site}/too-late`);
  await page.getByText('Password', { exact: true }).click();
  await page.getByLabel('Password for visitors').fill('open sesame');
  await page.getByText('More options').click();
  await page.getByLabel('Pass the query on').check();
  await press(page, 'Create link');
  const linkPage = page.url();

  await page.goto('/team/offer?from=poster');
  await page.getByLabel('Password').fill('a guess');
  await press(page, 'Open the link');
  await expect(page.getByRole('alert')).toHaveText('That is not the password.');
  await page.keyboard.type('open sesame');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('heading')).toHaveText('Arrived at /secret?from=poster');
  await counted(linnet, 'Team%2FOffer', 1);

  await page.goto('/Team/Offer');
  await expect(page.getByRole('heading')).toHaveText('Arrived at /too-late');
  await page.goto(linkPage);
  await expect(page.locator('.heading .badge')).toHaveText('Used up');
});

test('a one-time link lets a scanner look, and a browser straight through', async ({
  page,
  linnet,
  site,
}) => {
  await linnet.api('POST', '/v1/links', { url: `${site}/invite`, alias: 'once', max_clicks: 1 });
  // It has the browser's user agent, and none of a navigation's headers.
  expect(await (await page.request.get('/once')).text()).not.toContain('/invite');
  await page.goto('/once');
  await expect(page.getByRole('heading')).toHaveText('Arrived at /invite');
  expect((await page.goto('/once'))?.status()).toBe(410);
});

test("the default domain's name and help page are on the pages for visitors", async ({
  page,
  linnet,
  site,
}) => {
  await signIn(page, linnet.rootKey);
  await page.goto('/app/domains/default');
  await page.getByLabel('Name', { exact: true }).fill('Example <Café>');
  await page.getByLabel('Help page').fill(`${site}/help`);
  await press(page, 'Save changes');

  expect((await page.goto('/nothing'))?.status()).toBe(404);
  await expect(page.locator('body')).toContainText('Example <Café>');
  await page.getByRole('link').click();
  await expect(page.getByRole('heading')).toHaveText('Arrived at /help');
});

test('a reload after a wrong password asks again, and spaces do no harm', async ({
  page,
  linnet,
  site,
}) => {
  const link = { url: `${site}/guide`, alias: 'docs', password: 'sesame', forward_path: true };
  await linnet.api('POST', '/v1/links', link);
  await page.goto('/docs/');
  await page.getByLabel('Password').fill('a guess');
  await press(page, 'Open the link');
  await expect(page.getByRole('alert')).toBeVisible();
  await page.goto(page.url());
  await page.getByLabel('Password').fill(' sesame ');
  await press(page, 'Open the link');
  await expect(page.getByRole('heading')).toHaveText('Arrived at /guide/');
});

test.describe('in Arabic', () => {
  test.use({ locale: 'ar-EG' });

  test('a visitor reads from the right, and reports a link', async ({ page, linnet }) => {
    await linnet.api('POST', '/v1/links', { url: 'example.com/a?b=c', alias: 'menu' });
    await inspect(page, 'preview-arabic', '/menu+');
    await expect(page.locator('main')).toHaveCSS('direction', 'rtl');
    await expect(page.locator('.target')).toHaveCSS('direction', 'ltr');
    await page.locator('summary').click();
    await page.locator('#reason').fill('احتيال');
    await press(page, 'إرسال البلاغ');
    await expect(page.getByRole('heading')).toHaveText('شكرًا لك');

    await linnet.api('DELETE', '/v1/links/menu');
    await page.goto('/menu');
    await expect(page.getByRole('heading')).toHaveText('لم يعد هذا الرابط نشطًا');
  });
});

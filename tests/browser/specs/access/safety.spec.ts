import { counted, expect, press, signIn, test } from '../../support/test.ts';

const MARKUP = '"><img src=x onerror=alert(1)>';

test('markup appears as text', async ({ page, linnet, site }) => {
  const link = { url: `${site}/#${MARKUP}`, alias: 'menu', title: MARKUP, tags: [MARKUP] };
  const { url } = await linnet.api('POST', '/v1/links', link);
  await linnet.api('POST', '/v1/abuse-reports', {
    short_url: `${linnet.url}/menu`,
    reason: MARKUP,
  });
  await page.goto('/menu', { referer: `http://news.example/${MARKUP}` });
  await counted(linnet, 'menu', 1);

  await signIn(page, linnet.rootKey);
  for (const path of ['links', 'links/menu/edit', 'overview', 'abuse', 'links/menu']) {
    await page.goto(`/app/${path}`);
    await expect(page.locator('main')).toContainText(MARKUP);
    await expect(page.locator('img[src=x]')).toHaveCount(0);
  }
  await expect(page.locator('.facts').getByRole('link').first()).toHaveText(url);
});

test('a form on another site is refused', async ({ page, linnet, site }) => {
  await linnet.api('POST', '/v1/links', { url: 'example.com', alias: 'menu' });
  await signIn(page, linnet.rootKey);
  expect(await page.evaluate(() => document.cookie)).not.toContain('session');
  const token = await page.locator('[name=form_token]').inputValue();
  const action = `${linnet.url}/app/links/menu/disable`;
  const form = `<form method="post" action="${action}"><button name="form_token" value="${token}">Win`;

  // Another port of the same host is the same site, so its form does carry the session's cookie.
  for (const origin of [site, site.replace('localhost', '127.0.0.1')]) {
    await page.goto(`${origin}/?html=${encodeURIComponent(form)}`);
    await press(page, 'Win');
    await expect(page.locator('main')).toContainText('sent from another site');
  }
  expect((await linnet.api('GET', '/v1/links/menu/info')).status).toBe('active');
});
